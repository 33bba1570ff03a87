# The fair rival of `physics`: raw data, but the same operators and all of the budget.
defaults: [raw, _self_]
preset: full_budget
