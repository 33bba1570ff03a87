# Recovery against the level of noise and the number of points.
defaults: [config, _self_]
experiment: noise
report: report/noise
budget: 20
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: physics
      seed: range(6)
      noise: 0.0,0.001,0.01,0.1
      sampling.points: 20,100,500
      problem: bhabha_stu,emu_cos,mupp_theta
