# The paper's Table 3: its 15 problems, its two engines and our mini model.
defaults: [config, _self_]
experiment: table3
report: report/table3
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      backend: pysr,nesymres,nesymres_mini
      sampling: default,paper
      seed: range(3)
      problem: s_cos,t_cos,u_cos,moller_theta,bhabha_theta,emu_theta,mupp_theta,moller_cos,bhabha_cos,emu_cos,mupp_cos,moller_stu,bhabha_stu,emu_stu,mupp_stu
