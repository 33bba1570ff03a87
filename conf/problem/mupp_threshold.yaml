defaults: [shared/scattering, _self_]
title: Pairs of massive leptons near threshold
suite: textbook
variables:
  m: {unit: GeV, range: [0.1, 3]}
  beta: {unit: "", formula: sqrt(1 - 4*m**2/s)}
inputs: [E, m, x]
constraints: [E > 2.02*m]
constants:
  alpha: {value: 1/137}
formula: alpha**2/(4*s) * beta*(2 - beta**2*(1 - x**2))
