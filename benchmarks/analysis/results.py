"""Everything that is computed from a run, each part once and only when asked for."""

from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.analysis.accuracy import Accuracy
from benchmarks.analysis.averages import averaged_scores
from benchmarks.analysis.delivered import rmse_ratios
from benchmarks.analysis.trials import gather
from benchmarks.engine.run import TRIAL, Run

# Reasons that differ in their numbers alone are of one kind, unless these are a plug-in's lines.
_NUMBER = r"(?<!line )(?<![\w.])-?\d[\d.e+-]*"


class Results:
    """The statistics of one run. `accuracy` is that of its main lineup."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.trials = gather(run)
        self.lineup = next(iter(run.study.lineups.values()))
        self.accuracy = Accuracy(self.trials.among(self.lineup))
        self.delivered = tuple(entry.label for entry in run.study.delivered)

    @property
    def is_partial(self) -> bool:
        """Whether some of the study's trials have yet to be run."""
        study, cells = self.run.study, self.trials.cells
        short = cells["pooled"] & (self.trials.counts < study.repeats)
        return bool(short.any()) or len(cells) < len(study.functions) * len(study.sizes)

    @property
    def has_rates(self) -> bool:
        """Whether any pooled trial offered a choice."""
        return len(self.accuracy.pooled_cells) > 0

    @cached_property
    def averages(self) -> pd.DataFrame:
        """Test R² and scores of the main lineup, averaged over each cell's designs."""
        return averaged_scores(self.accuracy.trials)

    @cached_property
    def by_lineup(self) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        """Each lineup's pooled rates and its paired differences."""
        found = {}
        for label, lineup in self.run.study.lineups.items():
            main = lineup == self.lineup
            accuracy = self.accuracy if main else Accuracy(self.trials.among(lineup))
            if len(accuracy.pooled_cells):
                found[label] = accuracy.overall, accuracy.differences
        return found

    @cached_property
    def ratios(self) -> pd.DataFrame | None:
        """Each model's RMSE over that of the first anchor's pick. The paper does not ask for it."""
        trials = self.trials
        wanted = self.delivered or (len(trials.surrogates) > 1 and not self.run.study.claims)
        pooled = trials.cells["pooled"].to_numpy()[trials.cell]
        if not (wanted and np.isfinite(trials.r2[pooled]).any()):
            return None
        return rmse_ratios(self.trials, self.lineup, self.accuracy.anchors[0])

    @cached_property
    def failures(self) -> pd.DataFrame:
        """Failures by surrogate, step and kind of reason, commonest first, with the first case."""
        fits, scores = (rows[rows["failure"] != ""] for rows in (self.run.fits, self.run.scores))
        failed = pd.concat([fits.assign(step="fit"), scores.assign(step=scores["method"])])
        order = [*TRIAL, "surrogate", "method"]
        failed = failed.sort_values(order, na_position="first", ignore_index=True)
        # The scores of a model that could not be fitted say nothing new.
        unfitted = failed.groupby([*TRIAL, "surrogate"], observed=True)["step"].transform("first")
        failed = failed[(failed["step"] == "fit") | (unfitted != "fit")]
        kinds = failed["failure"].astype(str).str.replace(_NUMBER, "", regex=True).rename("kind")
        counted = failed.groupby(["surrogate", "step", kinds], observed=True, sort=False).agg(
            failure=("failure", "first"),
            count=("function", "size"),
            first_function=("function", "first"),
        )
        counted = counted.sort_values("count", ascending=False, kind="stable")
        return counted.droplevel("kind").reset_index()

    def trial_rows(self) -> pd.DataFrame:
        """Return trials.csv: every stored row but for its timing, which varies between runs."""
        keys = [*TRIAL, "surrogate"]
        scores = self.run.scores.astype({"surrogate": self.run.fits["surrogate"].dtype})
        rows = self.run.fits.drop(columns="seconds").merge(
            scores.drop(columns="seconds"), on=keys, how="left", suffixes=("", "_of_score")
        )
        of_fit, of_score = rows["failure"].astype(object), rows["failure_of_score"].astype(object)
        rows["failure"] = of_fit.where(of_fit != "", of_score).fillna("").astype("category")
        columns = ["method", "score", "test_r2", "test_rmse", "failure", "coverage"]
        columns += ["dimension", "samples", "pooled"]
        return rows[keys + columns].sort_values([*keys, "method"], ignore_index=True)
