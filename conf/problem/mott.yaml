title: Mott scattering at momentum p off a unit charge
suite: textbook
natural_units: true
variables:
  p: {unit: MeV, range: [0.5, 5]}
  m: {unit: MeV, range: [0.5, 2]}
  theta: {unit: rad, range: [pi/18, 17*pi/18], limits: [pi/90, 89*pi/90]}
inputs: [p, m, theta]
target: {name: dsigma, unit: MeV^-2}
constants:
  alpha: {value: 1/137}
formula: alpha**2*(m**2 + p**2*cos(theta/2)**2)/(4*p**4*sin(theta/2)**4)
