# The paper's 12 cross sections, posed two ways, without and with noise.
defaults: [config, _self_]
experiment: cross_sections
report: report/cross_sections
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: physics,raw_matched
      noise: 0.0,0.01
      seed: range(10)
      problem: moller_theta,bhabha_theta,emu_theta,mupp_theta,moller_cos,bhabha_cos,emu_cos,mupp_cos,moller_stu,bhabha_stu,emu_stu,mupp_stu
