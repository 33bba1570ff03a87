defaults: [shared/scattering, _self_]
title: Mandelstam variable u
suite: paper
inputs: [E, x]
target: {name: u, unit: GeV^2}
formula: u
