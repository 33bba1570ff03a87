adapter: adapters.operon:Operon
about: Operon, genetic programming in C++
package: pyoperon
extra: operon

presets:
  restart:
    allowed_symbols: &symbols add,sub,mul,div,square,constant,variable
    max_length: 25
    generations: 50
  full_budget: {allowed_symbols: *symbols, max_length: 25, generations: 1000000, max_evaluations: 1000000000}

# Two objectives give a Pareto front; with no iterations constants would never be optimised.
objectives: [r2, length]
optimizer_iterations: 5
# Operon's default criterion assumes errors of 1, and so picks a straight line for small targets.
model_selection_criterion: bayesian_information_criterion

# The other options of pyoperon's SymbolicRegressor. An empty one keeps Operon's default.
allowed_symbols:
symbolic_mode:
crossover_probability:
crossover_internal_probability:
mutation:
mutation_probability:
offspring_generator:
reinserter:
optimizer:
optimizer_likelihood:
optimizer_batch_size:
local_search_probability:
lamarckian_probability:
sgd_update_rule:
sgd_learning_rate:
sgd_beta:
sgd_beta2:
sgd_epsilon:
sgd_debias:
max_length:
max_depth:
initialization_method:
initialization_max_length:
initialization_max_depth:
female_selector:
male_selector:
population_size:
pool_size:
generations:
max_evaluations:
max_selection_pressure:
comparison_factor:
brood_size:
tournament_size:
irregularity_bias:
epsilon:
add_model_scale_term:
add_model_intercept_term:
uncertainty:
n_threads:
max_time:
random_state:
warm_start:
