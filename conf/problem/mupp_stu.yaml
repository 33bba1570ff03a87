defaults: [shared/scattering, _self_]
title: Muon pair production, e⁺e⁻ → μ⁺μ⁻
suite: paper
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * (t**2 + u**2)/s**2
paper_nodes: 18
