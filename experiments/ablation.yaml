# What each step of protocol=physics is worth.
defaults: [config, _self_]
experiment: ablation
report: report/ablation
budget: 20
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: physics
      +without: nothing,dimensionless,cosine,scale,relative,polish,restarts,transforms,select
      seed: range(5)
      problem: moller_theta,bhabha_theta,moller_cos,emu_cos,bhabha_stu,mupp_stu
