defaults: [nesymres, _self_]
adapter: adapters.nesymres.upstream:Upstream
about: the NeSymReS authors' own code; needs backend.clone and backend.python
extra: null
paths: [checkpoint, clone]
clone: ???
