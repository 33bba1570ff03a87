title: Klein–Nishina, a photon of energy E on a mass m at rest
suite: textbook
natural_units: true
variables:
  E: {unit: MeV, range: [0.1, 5]}
  m: {unit: MeV, range: [0.5, 2]}
  theta: {unit: rad, range: [pi/18, 17*pi/18], limits: [pi/90, 89*pi/90]}
  r: {unit: "", formula: 1/(1 + E/m*(1 - cos(theta)))}
inputs: [E, m, theta]
target: {name: dsigma, unit: MeV^-2}
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*m**2) * r**2*(r + 1/r - sin(theta)**2)
