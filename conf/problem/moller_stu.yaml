defaults: [shared/scattering, _self_]
title: Møller scattering, e⁻e⁻ → e⁻e⁻
suite: paper
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * ((s**2 + u**2)/t**2 + (s**2 + t**2)/u**2 + 2*s**2/(t*u))
paper_nodes: 42
