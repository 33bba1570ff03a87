defaults:
  - _self_
  - backend: pysr
  - problem: null
  - sampling: default
  - protocol: raw
  - override hydra/launcher: local
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
budget: 60     # seconds of fitting
noise: 0.0     # relative standard deviation on the target
experiment: phy-srbench
force: false   # in a sweep, refit what is finished
report: null   # a folder for the report that ends a sweep

# Your own measurements, in place of a problem.
data: null
target: null
truth: null
inputs: null   # null is every other column that is no error bar
errors: null   # the target's error columns; null is those named like errors
units: null    # as in units={s:GeV^2}
block: null    # which table, in a file with several
holdout: 0.2   # the share of rows kept from the engine

backend:
  python: null
  threads: 1
  startup_limit: 120

hydra:
  output_subdir: null
  sweep:
    subdir: ""
