defaults: [mupp_stu, _self_]
inputs: [E, theta]
paper_nodes: null
