# The second suite: textbook laws that took no part in tuning.
defaults: [config, _self_]
experiment: textbook
report: report/textbook
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol: physics,raw
      seed: range(5)
      problem: qcd_qqprime,qcd_qq,qcd_qqbar,qcd_qqbar_gg,qcd_gg_qqbar,qcd_qg,qcd_gg,annihilation,compton,mupp_threshold,klein_nishina,mott,breit_wigner
