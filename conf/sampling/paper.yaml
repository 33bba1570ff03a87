# The points behind the PySR rows of Table 3, inferred from its printed errors.
defaults: [default, _self_]
points: 50
energy: 1
angle_unit: deg
spacing: even
