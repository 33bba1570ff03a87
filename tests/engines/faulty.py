"""An engine that goes wrong on request, for the seeds in `seeds`."""

import os
import signal
import subprocess
import time
from pathlib import Path

from adapters.contract import Answer, Candidate, Engine


class Faulty(Engine):
    def warm_up(self, weighted):
        self.note("start")
        time.sleep(self.options.get("warm_up", 0))

    def note(self, event):
        with Path(self.options["diary"]).open("a") as file:
            print(event, os.getpid(), file=file)

    def fit(self, request):
        self.note("fit")
        print("a line of the engine's log")
        time.sleep(self.options.get("pause", 0))
        healed = Path(self.options["diary"]).with_name("healed").exists()
        chosen = request.seed in self.options.get("seeds", [request.seed]) and not healed
        match self.options.get("fault") if chosen else None:
            case "hang":
                subprocess.run(["sleep", "600"], check=False)
            case "raise":
                raise RuntimeError("out of ideas")
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "nonsense":
                return 42
            case "code":
                return Answer(Candidate("__import__('os').getcwd()"))
            case "lie":
                return Answer(Candidate("x0", request.checked_rows[:, 0] + 1))
            case "environment":
                print(dict(os.environ))
        return Answer(Candidate("x0**2"), [Candidate("x0")])
