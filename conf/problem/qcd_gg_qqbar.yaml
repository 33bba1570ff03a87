defaults: [shared/scattering, _self_]
title: QCD at leading order, gg → qq̄
suite: textbook
constants:
  alpha_s: {value: 0.118}
formula: alpha_s**2/(4*s) * (1/6*(t**2 + u**2)/(t*u) - 3/8*(t**2 + u**2)/s**2)
