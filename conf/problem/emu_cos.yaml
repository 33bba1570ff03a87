defaults: [emu_stu, _self_]
inputs: [E, x]
paper_nodes: 24
