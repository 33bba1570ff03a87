"""An engine that answers at once, so that the runner's own cost shows."""

import numpy as np

from adapters.contract import Answer, Candidate, Engine, Request


class Instant(Engine):
    def fit(self, request: Request) -> Answer:
        slope, offset = np.polyfit(request.X[:, 0], request.y, 1)
        line = Candidate(f"{slope}*x0 + {offset}")
        return Answer(line, [Candidate(f"{request.y.mean()}"), line])
