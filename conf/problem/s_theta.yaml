defaults: [s_cos, _self_]
inputs: [E, theta]
