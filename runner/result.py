"""The outcome of one job, for people and programs."""

from dataclasses import dataclass
from html import escape

from runner.judge.typeset import mathml
from runner.judge.verdict import Verdict
from runner.record import Record
from runner.scores import Scores


@dataclass(frozen=True, repr=False)
class Result:
    record: Record
    scores: Scores
    run_id: str | None
    url: str | None
    # Why the run is not in MLflow yet, if it is not.
    store_fault: str | None = None

    @property
    def status(self) -> str:
        """ok, timeout, crashed, unsupported or unavailable."""
        return self.record.fit.status

    @property
    def expression(self) -> str | None:
        return self.record.fit.expression

    @property
    def verdict(self) -> Verdict | None:
        """None without a truth, or without a formula."""
        return self.scores.verdict

    @property
    def recovered(self) -> bool:
        return bool(self.verdict and self.verdict.recovered)

    @property
    def metrics(self) -> dict[str, float]:
        fit = self.record.fit
        times = {"fit_seconds": fit.seconds, "startup_seconds": fit.startup_seconds}
        return {**times, **{name: float(value) for name, value in self.scores.metrics.items()}}

    def lines(self) -> list[tuple[str, str]]:
        """A short account, as labels and texts."""
        problem, fit, tags = self.record.problem, self.record.fit, self.scores.tags
        mark, raw = "Y" if self.recovered else "N", fit.expression or ""
        missed = self.metrics.get("front_recovered") and not self.recovered
        texts = {
            "problem": f"{problem.name}: {problem.target}({', '.join(problem.inputs)})",
            "truth": tags.get("truth"),
            "found": tags.get("tidy"),
            "raw": raw if len(raw) < 400 else f"{raw[:396]} ...",
            "status": None if raw else f"{fit.status}: {fit.message}",
            "verdict": tags.get("verdict") and f"{tags['verdict']} ({mark}): {tags['reason']}",
            "dimensions": tags.get("dimensions"),
            "front": "another member of the Pareto front is exact" if missed else None,
            **{part: self._errors(part) for part in vars(self.record.dataset)},
            "time": f"{fit.seconds:.1f} s of fitting, {fit.startup_seconds:.1f} s of start-up",
        }
        lines = [(label, text) for label, text in texts.items() if text]
        return lines + [("note", note) for note in fit.notes]

    def _errors(self, part: str) -> str:
        shown = {
            f"{part}_mse": "MSE {:.3g}",
            f"{part}_r2": "R² {:.5g}",
            f"{part}_median_relative_error": "relative error {:.2g} (median)",
            f"{part}_max_relative_error": "{:.2g} (max)",
            f"{part}_chi2_per_dof": "χ²/dof {:.3g}",
            f"truth_{part}_chi2_per_dof": "the truth's χ²/dof {:.3g}",
        }
        metrics = self.metrics
        return ", ".join(
            text.format(metrics[name]) for name, text in shown.items() if name in metrics
        )

    def __repr__(self) -> str:
        return "\n".join(f"{label:<14}{text}" for label, text in self.lines())

    def _repr_html_(self) -> str:
        typeset = {
            "truth": self.scores.tags.get("truth_latex"),
            "found": self.scores.tags.get("latex"),
        }
        rows = [
            f"<tr><th>{label}</th><td style='text-align:left'>"
            f"{mathml(latex) if (latex := typeset.get(label)) else escape(text)}</td></tr>"
            for label, text in self.lines()
        ]
        return f"<table>{''.join(rows)}</table>"
