defaults: [shared/scattering, _self_]
title: QCD at leading order, qq̄ → gg
suite: textbook
constants:
  alpha_s: {value: 0.118}
formula: alpha_s**2/(4*s) * (32/27*(t**2 + u**2)/(t*u) - 8/3*(t**2 + u**2)/s**2)
