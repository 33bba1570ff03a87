defaults: [joblib, _self_]
n_jobs: -1   # as many as the cores and the free memory allow
batch_size: 1
pre_dispatch: n_jobs
