# One law in θ, cos θ and (s, t, u), at a fixed energy and over a range.
defaults: [config, _self_]
experiment: representation
report: report/representation
budget: 10
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: raw_matched,physics
      seed: range(15)
      sampling.energy: 1,null
      problem: emu_theta,emu_cos,emu_stu,mupp_theta,mupp_cos,mupp_stu
