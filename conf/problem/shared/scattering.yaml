# @package problem
# Massless 2 -> 2 kinematics in the centre-of-mass frame. A problem picks its inputs from these.
natural_units: true
variables:
  E: {unit: GeV, range: [1, 14], limits: [0.5, 28]}
  theta: {unit: rad, range: [pi/18, 17*pi/18], limits: [pi/90, 89*pi/90]}
  x: {unit: "", formula: cos(theta)}
  s: {unit: GeV^2, formula: E**2}
  t: {unit: GeV^2, formula: -s*(1 - x)/2}
  u: {unit: GeV^2, formula: -s*(1 + x)/2}
inputs: [s, t, u]
target: {name: dsigma, unit: GeV^-2}
