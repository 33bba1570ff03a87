"""PySR as a plain script runs it: python plain_pysr.py FILE.npy ..., each with the target last."""

import sys
from pathlib import Path

import numpy as np
from pysr import PySRRegressor

if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        table = np.load(file)
        model = PySRRegressor(
            procs=0,
            multithreading=False,
            deterministic=True,
            random_state=0,
            verbosity=0,
            progress=False,
            update=False,
            temp_equation_file=True,
        )
        model.fit(table[:, :-1], table[:, -1])
        file.with_suffix(".txt").write_text(model.get_best()["equation"])
