defaults: [shared/scattering, _self_]
title: Electron-muon scattering, e⁻μ⁻ → e⁻μ⁻
suite: paper
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * (s**2 + u**2)/t**2
paper_nodes: 18
