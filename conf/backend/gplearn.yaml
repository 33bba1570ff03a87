adapter: adapters.gplearn:Gplearn
about: gplearn, classic genetic programming
package: gplearn
extra: gplearn

presets:
  restart: {generations: 10}
  full_budget: {generations: 1000000}

# The options of gplearn's SymbolicRegressor. An empty one keeps gplearn's default.
population_size:
generations:
tournament_size:
stopping_criteria:
const_range:
init_depth:
init_method:
function_set:
metric:
parsimony_coefficient:
p_crossover:
p_subtree_mutation:
p_hoist_mutation:
p_point_mutation:
p_point_replace:
max_samples:
low_memory:
n_jobs:
verbose:
random_state:
