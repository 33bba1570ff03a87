defaults: [shared/scattering, _self_]
title: Pair annihilation, e⁺e⁻ → γγ
suite: textbook
constants:
  alpha: {value: 1/137}
formula: alpha**2/(2*s) * (u/t + t/u)
