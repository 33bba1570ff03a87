defaults: [nesymres, _self_]
about: this project's own small model with NeSymReS's architecture; not the paper's model
memory_gb: 0.5
checkpoint: ${project:adapters/nesymres/mini.ckpt}
repository: null
file: null
beam: 128
