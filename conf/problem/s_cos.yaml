defaults: [shared/scattering, _self_]
title: Mandelstam variable s
suite: paper
inputs: [E, x]
target: {name: s, unit: GeV^2}
formula: s
