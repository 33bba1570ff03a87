title: A vector resonance in e⁺e⁻, with unit branching fractions
suite: textbook
natural_units: true
variables:
  E: {unit: GeV, range: [1, 5]}
  M: {unit: GeV, range: [2, 4]}
  Gamma: {unit: GeV, range: [0.2, 1]}
inputs: [E, M, Gamma]
target: {name: sigma, unit: GeV^-2}
formula: 12*pi/M**2 * E**2*Gamma**2/((E**2 - M**2)**2 + M**2*Gamma**2)
