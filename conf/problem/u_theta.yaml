defaults: [u_cos, _self_]
inputs: [E, theta]
