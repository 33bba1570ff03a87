adapter: adapters.nesymres.engine:NeSymReS
about: NeSymReS with its authors' checkpoint, downloaded on first use
package: torch
extra: nesymres
memory_gb: 1.5
startup_limit: 1800
paths: [checkpoint]
choices:
  device: [auto, cpu, cuda, mps]

checkpoint: null   # a file to use instead of the download
repository: TommasoBendinelli/NeuralSymbolicRegressionThatScales
file: 100M.ckpt
heads: 8           # the one size that a checkpoint does not record
device: auto
beam: 32
restarts: 10
