adapter: adapters.pysr:PySR
about: PySR 0.16.8 in a pinned environment that is built on first use
package: pysr
extra: pysr
memory_gb: 2
startup_limit: 1800
choices:
  model_selection: [best, accuracy, score]
  precision: [16, 32, 64]

environment:
  platform: Linux-x86_64
  packages: [pysr=0.16.8, julia=1.9.4, pyjulia=0.6.2, python=3.11, numpy=1.26, sympy=1.14, scikit-learn=1.5, pandas=2.3]
  estimate: about 4 minutes, a 270 MB download and 1.7 GB of disk
  # Inside Julia, unlike plain Python, PyJulia can use precompiled code.
  command: ["{prefix}/bin/python", -m, julia.python_jl]
  variables:
    PATH: "{prefix}/bin:{path}"
    JULIA_DEPOT_PATH: "{prefix}/share/julia:{prefix}/share/pysr/depot:"
    JULIA_PROJECT: "@pysr-0.16.8"
    JULIA_LOAD_PATH: "@:@stdlib"
    JULIA_PKG_OFFLINE: "true"
    PYTHONNOUSERSITE: "1"
    # Julia's own libstdc++ is too old for SciPy. LD_PRELOAD cannot hold a path with spaces.
    LD_LIBRARY_PATH: "{prefix}/lib"
    LD_PRELOAD: libstdc++.so.6

presets:
  restart: {unary_operators: [square], maxsize: 25, precision: 64, niterations: 20, early_stop_condition: 1.0e-22}
  full_budget: {unary_operators: [square], maxsize: 25, precision: 64, niterations: 1000000, early_stop_condition: 1.0e-22}

# The options of PySRRegressor. An empty one keeps PySR's default.
model_selection:
binary_operators:
unary_operators:
niterations:
populations:
population_size:
max_evals:
maxsize:
maxdepth:
warmup_maxsize_by:
timeout_in_seconds:
constraints:
nested_constraints:
loss:
full_objective:
complexity_of_operators:
complexity_of_constants:
complexity_of_variables:
parsimony:
dimensional_constraint_penalty:
use_frequency:
use_frequency_in_tournament:
adaptive_parsimony_scaling:
alpha:
annealing:
early_stop_condition:
ncyclesperiteration:
fraction_replaced:
fraction_replaced_hof:
weight_add_node:
weight_insert_node:
weight_delete_node:
weight_do_nothing:
weight_mutate_constant:
weight_mutate_operator:
weight_randomize:
weight_simplify:
weight_optimize:
crossover_probability:
skip_mutation_failures:
migration:
hof_migration:
topn:
should_simplify:
should_optimize_constants:
optimizer_algorithm:
optimizer_nrestarts:
optimize_probability:
optimizer_iterations:
perturbation_factor:
tournament_selection_n:
tournament_selection_p:
procs:
multithreading:
cluster_manager:
heap_size_hint_in_bytes:
batching:
batch_size:
fast_cycle:
turbo:
precision:
enable_autodiff:
random_state:
deterministic:
warm_start:
verbosity:
update_verbosity:
print_precision:
progress:
equation_file:
temp_equation_file:
tempdir:
delete_tempfiles:
julia_project:
update:
output_jax_format:
output_torch_format:
extra_sympy_mappings:
extra_torch_mappings:
extra_jax_mappings:
denoise:
select_k_features:
julia_kwargs:
