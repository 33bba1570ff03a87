# Every engine that needs no file of yours, posed two ways, at one budget.
defaults: [config, _self_]
experiment: leaderboard
report: report/leaderboard
budget: 10
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      backend: pysr,operon,gplearn,nesymres,nesymres_mini
      protocol: raw_matched,physics
      seed: range(10)
      problem: t_cos,moller_cos,bhabha_stu,emu_theta,mupp_cos
