# Dimensionless groups, relative errors, restarts and polish; each step can be switched off.
kind: physics
preset: restart
dimensionless: true
cosine: true
scale: true
relative: true
polish: true
restarts: true
transforms: [identity, sqrt, inverse]
select: true
