defaults: [pysr, _self_]
about: the PySR that is installed beside the runner
environment: null

# The options that PySR has gained since 0.16.8.
operators:
expression_spec:
type_spec:
elementwise_loss:
loss_function:
loss_function_expression:
loss_scale:
complexity_mapping:
dimensionless_constants_only:
ncycles_per_iteration:
fraction_replaced_guesses:
weight_mutate_feature:
weight_swap_operands:
weight_rotate_tree:
weight_backsolve:
mutations:
default_mutations:
optimizer_f_calls_limit:
probability_negate_constant:
parallelism:
worker_timeout:
worker_imports:
bumper:
autodiff_backend:
guesses:
logger_spec:
plugins:
default_plugins:
input_stream:
use_tracing:
tracing_file:
run_id:
output_directory:
