adapter: adapters.srbench:SRBench
about: any SRBench method file; needs backend.module
paths: [module]
module: ???

params:   # for est.set_params: backend.params={generations:50}
# These override the file's eval_kwargs.
scale_x:
scale_y:
max_train_samples:
use_dataframe:
