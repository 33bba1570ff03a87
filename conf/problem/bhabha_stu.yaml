defaults: [shared/scattering, _self_]
title: Bhabha scattering, e⁻e⁺ → e⁻e⁺
suite: paper
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * ((s**2 + u**2)/t**2 + (t**2 + u**2)/s**2 + 2*u**2/(t*s))
paper_nodes: 42
