defaults: [shared/scattering, _self_]
title: Massless Compton scattering, γe⁻ → γe⁻
suite: textbook
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * (-u/s - s/u)
