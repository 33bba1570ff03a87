defaults: [t_cos, _self_]
inputs: [E, theta]
