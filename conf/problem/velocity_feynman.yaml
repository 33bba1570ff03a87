title: Addition of velocities, sampled as in AI Feynman
suite: figure1
variables:
  u: {unit: m/s, range: [1, 5]}
  v: {unit: m/s, range: [1, 5]}
  c: {unit: m/s, range: [1, 5]}
target: {name: w, unit: m/s}
formula: (u + v)/(1 + u*v/c**2)
