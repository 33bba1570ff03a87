defaults: [shared/scattering, _self_]
title: QCD at leading order, gg → gg
suite: textbook
constants:
  alpha_s: {value: 0.118}
formula: alpha_s**2/(4*s) * 9/2*(3 - t*u/s**2 - s*u/t**2 - s*t/u**2)
