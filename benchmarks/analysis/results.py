"""Everything that is computed from a run, each part once and only when asked for."""

from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.analysis.accuracy import Accuracy
from benchmarks.analysis.averages import averaged_scores
from benchmarks.analysis.league import League
from benchmarks.analysis.trials import gather
from benchmarks.engine.problems import TABLE
from benchmarks.engine.run import TRIAL, Run, has_failed
from benchmarks.metrics import METRICS

# Reasons that differ in their numbers alone are of one kind, unless these are a plug-in's lines.
_NUMBER = r"(?<!line )(?<![\w.])-?\d[\d.e+-]*"

_OF_FIT = ("test_r2", "test_rmse", "failure", "coverage", "dimension", "samples", "pooled")


class Results:
    """The statistics of one run. `accuracy` is that of its main lineup."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.trials = gather(run)
        self.lineup = next(iter(run.study.lineups.values()))
        self.accuracy = Accuracy(self.trials.among(self.lineup), run.study.claims)

    @property
    def is_partial(self) -> bool:
        """Whether some of the study's trials have yet to be run."""
        study, cells = self.run.study, self.trials.cells
        counts = self.trials.counts
        short = (cells["pooled"] | (counts > 1)) & (counts < study.repeats)
        tables = cells.loc[cells["design"] == TABLE, "function"].nunique()
        variants = len(study.designs) * max(study.instances, 1)
        problems = (tables + (len(study.functions) - tables) * variants) * len(study.noise)
        return bool(short.any()) or len(cells) < problems * len(study.sizes)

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
            fixed = self.accuracy.fixed
            accuracy = self.accuracy if main else Accuracy(self.trials.among(lineup), fixed)
            if len(accuracy.pooled_cells):
                found[label] = accuracy.overall, accuracy.differences
        return found

    @cached_property
    def league(self) -> League | None:
        """How the models compare. The paper's study does not ask, unless it delivers models."""
        study = self.run.study
        is_wanted = study.delivered or not (study.claims and study.methods)
        if not (is_wanted and np.isfinite(self.trials.r2).any()):
            return None
        has_pick = study.methods and np.isfinite(self.trials.among(self.lineup).r2).any()
        return League(self.trials, study, self.lineup, self.accuracy.anchors[0] if has_pick else "")

    @property
    def has_fixed_tables(self) -> bool:
        """Whether methods scored a function that stays out of the pooled rates."""
        return not self.trials.cells["pooled"].to_numpy()[self.accuracy.trials.cell].all()

    @cached_property
    def failures(self) -> pd.DataFrame:
        """Failures by surrogate, step and kind of reason, commonest first, with the first case."""
        fits, scores = (rows[has_failed(rows)] for rows in (self.run.fits, self.run.scores))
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
        """Return trials.csv, which has no timings, as these vary between runs.

        The columns of the further axes and of `extra_runs` are there if the study uses them.
        """
        keys = [*TRIAL, "surrogate"]
        scores = self.run.scores.astype({"surrogate": self.run.fits["surrogate"].dtype})
        rows = self.run.fits[[*keys, *_OF_FIT]].merge(
            scores.drop(columns="seconds"), on=keys, how="left", suffixes=("", "_of_score")
        )
        of_fit, of_score = rows["failure"].astype(object), rows["failure_of_score"].astype(object)
        rows["failure"] = of_fit.where(of_fit != "", of_score).fillna("").astype("category")
        columns = ["method", "score", *_OF_FIT]
        study = self.run.study
        used = {
            "design": [entry.label for entry in study.designs] != ["lhs"],
            "noise": len(study.noise) > 1,
            "instance": study.instances,
            "extra_runs": scores["extra_runs"].any(),
        }
        columns += [name for name, is_used in used.items() if is_used]
        rows = rows.sort_values([*keys, "method"], ignore_index=True)
        return rows[["function", "size", "repeat", "surrogate", *columns]]

    def fit_rows(self) -> pd.DataFrame:
        """Return fits.csv: a row for each trial and model."""
        first = ["function", "design", "rows", "noise", "repeat", "surrogate", *METRICS]
        fits = self.run.fits.rename(columns={"seconds": "fit_seconds"})
        return fits[[*first, *fits.columns.drop(first)]]
