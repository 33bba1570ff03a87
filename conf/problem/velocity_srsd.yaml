title: Addition of velocities, sampled as in SRSD
suite: figure1
variables:
  u: {unit: m/s, range: [1.0e+6, 1.0e+8], log: true, either_sign: true}
  v: {unit: m/s, range: [1.0e+6, 1.0e+8], log: true, either_sign: true}
target: {name: w, unit: m/s}
constants:
  c: {value: 299792458, unit: m/s}
formula: (u + v)/(1 + u*v/c**2)
