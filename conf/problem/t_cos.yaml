defaults: [shared/scattering, _self_]
title: Mandelstam variable t
suite: paper
inputs: [E, x]
target: {name: t, unit: GeV^2}
formula: t
