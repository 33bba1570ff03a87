defaults: [shared/scattering, _self_]
title: QCD at leading order, qq′ → qq′
suite: textbook
constants:
  alpha_s: {value: 0.118}
formula: alpha_s**2/(4*s) * 4/9*(s**2 + u**2)/t**2
