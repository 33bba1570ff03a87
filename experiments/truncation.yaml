# Can a law be learned from a window of angles, and how far does the formula hold?
defaults: [config, _self_]
experiment: truncation
report: report/truncation
budget: 20
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: physics
      seed: range(10)
      sampling.window: "[10,60],[65,115],[120,170],[30,150],[80,100],[88,92]"
      problem: moller_cos,bhabha_cos,emu_cos,mupp_cos
