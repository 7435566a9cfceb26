"""How the models compare on the test sets, whether or not a method ranked them.

Within a trial, errors under the study's tolerance count as equal, and a failure ranks last with
the larger of the trial's worst error and that of predicting the mean. A model that declined the
trial's size takes no part in it.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.analysis.choices import TIE, divide, lowest, mean_over
from benchmarks.analysis.intervals import BootstrappedMeans, percentile
from benchmarks.analysis.signed_ranks import pairwise_tests
from benchmarks.analysis.trials import ALL, SETTING, Trials
from benchmarks.engine.study import Study
from benchmarks.metrics import COVERAGES

IN_RESPONSE_UNITS = ("mae", "max_error", "crps", "interval_score")
_ERRORS = ("nrmse", *IN_RESPONSE_UNITS)


class League:
    """Ranks and error ratios. Arrays have shape (trials, models), with NaN for no result.

    Ratios are to the study's `baseline`, else to the pick of `method` from the `lineup`, else to
    each trial's best model.
    """

    def __init__(self, trials: Trials, study: Study, lineup: Sequence[str], method: str) -> None:
        self.trials, self.study, self.models = trials, study, trials.surrogates
        self.method = "" if study.baseline else method
        nrmse = trials.measures["nrmse"]
        self.failed = np.isnan(nrmse) & ~trials.declined
        logs = np.log(np.maximum(nrmse, study.tolerance))
        # Where no model has a result, as when the function fails, there is nothing to compare.
        worst = np.maximum(np.fmax.reduce(logs, axis=1, keepdims=True), 0)
        self.log_error = np.where(self.failed, worst, logs)
        self._standing = self.log_error + self.failed  # so that a failure ties with no result
        self._least = np.fmin.reduce(logs, axis=1, keepdims=True)
        baseline = self._least[:, 0]
        if study.baseline:
            baseline = self.log_error[:, self.models.index(study.baseline)]
        elif method:
            members = [self.models.index(label) for label in lineup]
            scores = trials.scores[:, members, trials.methods.index(method)]
            baseline = mean_over(lowest(scores, np.isfinite(logs[:, members])), logs[:, members])
        values = [self._ranks(), self.log_error - baseline[:, None], self.log_error]
        self._means = BootstrappedMeans(np.stack(values, axis=1), trials.counts)

    def _ranks(self) -> np.ndarray:
        """1 + (models - 1) times the share of its rivals that beat it, a tie counting half."""
        beaten_by = np.zeros(self._standing.shape)
        for rival in self._standing.T:
            gap = self._standing - rival[:, None]
            beaten_by += (gap > TIE) + (np.abs(gap) <= TIE) / 2
        entered = np.isfinite(self._standing)
        share = divide(beaten_by - 0.5, entered.sum(axis=1, keepdims=True) - 1)
        return np.where(entered, 1 + (len(self.models) - 1) * share, np.nan)

    def _summary(self, cells: np.ndarray) -> pd.DataFrame:
        """A row for each model over these cells. Errors and ratios are geometric means."""
        trials = self.trials
        units = None if self.study.claims else trials.units(cells)
        ranks, ratios, errors = np.moveaxis(self._means.over(cells, units), 1, 0)
        inside = np.isin(trials.cell, cells)
        summary = pd.DataFrame(
            {"model": model}
            | percentile(ranks[:, m]).columns("mean_rank")
            | percentile(np.exp(ratios[:, m])).columns("rmse_ratio")
            | percentile(np.exp(errors[:, m])).columns("nrmse")
            for m, model in enumerate(self.models)
        )
        return summary.assign(
            trials=(~trials.declined[inside]).sum(axis=0),
            failed=self.failed[inside].sum(axis=0),
            declined=trials.declined[inside].sum(axis=0),
        )

    def _by(self, keys: list[str]) -> pd.DataFrame:
        parts = [
            self._summary(cells.index.to_numpy()).assign(**dict(zip(keys, key, strict=True)))
            for key, cells in self.trials.cells.groupby(keys, sort=False)
        ]
        found = pd.concat(parts, ignore_index=True)
        return found[[*keys, *found.columns.drop(keys)]]

    @cached_property
    def by_function(self) -> pd.DataFrame:
        """The summary of each function, over all its settings."""
        return self._by(["function"])

    @cached_property
    def by_setting(self) -> pd.DataFrame:
        """The summary of each design, noise level and size, over all functions."""
        return self._by(SETTING)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """The league table, best first. Models that declined trials follow those that took all."""
        table = self._summary(self.trials.cells.index.to_numpy())
        each = self.by_function.dropna(subset="rmse_ratio")
        worst = each.loc[each.groupby("model")["rmse_ratio"].idxmax()].set_index("model")
        measures = self.trials.measures
        is_best = lowest(self._standing, np.isfinite(measures["nrmse"]))
        table = table.assign(
            worst_function=table["model"].map(worst["function"]),
            worst_ratio=table["model"].map(worst["rmse_ratio"]),
            best_share=divide(is_best.sum(axis=0), table["trials"]),
            solved_share=divide((measures["nrmse"] < self.study.tolerance).sum(0), table["trials"]),
            median_r2=pd.DataFrame(self.trials.r2).median(),
            coverage=pd.DataFrame(measures["coverage"]).mean(),
            fit_seconds=pd.DataFrame(measures["seconds"]).mean(),
            cpu_seconds=pd.DataFrame(measures["cpu_seconds"]).mean(),
        )
        return table.sort_values(["declined", "mean_rank", "nrmse"], ignore_index=True)

    @property
    def has_cpu_times(self) -> bool:
        """Whether processor times were stored. Format 1 has the times of fits alone."""
        return bool(self.overall["cpu_seconds"].notna().any())

    @property
    def order(self) -> list[str]:
        """The models, as in the league table."""
        return list(self.overall["model"])

    @cached_property
    def _long(self) -> pd.DataFrame:
        """A row for each trial and model, with errors over the test responses' deviation."""
        trials, count = self.trials, len(self.models)
        measures = dict(trials.measures)
        for name in IN_RESPONSE_UNITS:
            measures[name] = measures[name] / measures["test_std"]
        for name in _ERRORS:
            measures[name] = np.where(self.failed, np.inf, measures[name])
        columns = {"failed": self.failed, "declined": trials.declined, **measures}
        rows = trials.cells.loc[trials.cell.repeat(count), ["function", "problem", *SETTING]]
        models = pd.Categorical.from_codes(np.tile(range(count), len(trials)), self.models)
        return pd.concat(
            [
                rows.reset_index(drop=True).assign(model=models),
                pd.DataFrame({name: values.ravel() for name, values in columns.items()}),
            ],
            axis=1,
        )

    @cached_property
    def medians(self) -> pd.DataFrame:
        """Each model's median of every measure, but its mean coverage."""
        own = [entry.label for entry in self.study.metrics]
        by_model = self._long.groupby("model", observed=True)
        found = by_model[[*_ERRORS, "seconds", "predict_seconds", *own]].median()
        found.insert(len(_ERRORS), "coverage", by_model["coverage"].mean())
        return found.loc[self.order].rename(columns={"seconds": "fit_seconds"}).reset_index()

    @cached_property
    def by_cell(self) -> pd.DataFrame:
        """The median NRMSE and its quartiles, for each function, setting and model."""
        keys = ["function", "problem", *SETTING, "model"]
        groups = self._long.groupby(keys, sort=False, observed=True)
        return pd.DataFrame(
            {
                "rows": groups["samples"].max(),
                "median_nrmse": groups["nrmse"].median(),
                "lower_quartile": groups["nrmse"].quantile(0.25, interpolation="lower"),
                "upper_quartile": groups["nrmse"].quantile(0.75, interpolation="higher"),
                "trials": groups.size() - groups["declined"].sum(),
                "failed": groups["failed"].sum(),
            }
        ).reset_index()

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The mean coverage at each level and noise level, for the models that have intervals."""
        means = self._long.groupby(["noise", "model"], observed=True)[list(COVERAGES)].mean()
        means.columns = pd.Index(COVERAGES.values(), name="level")
        return means.sort_index(axis=1).stack().dropna().rename("coverage").reset_index()

    def profiles(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each model with its sorted ratios to the best of a trial; infinite if it failed."""
        ratios = np.where(self.failed, np.inf, np.exp(self.log_error - self._least))
        for model in self.order:
            column = self.models.index(model)
            yield model, np.sort(ratios[np.isfinite(self.log_error[:, column]), column])

    @cached_property
    def cases(self) -> tuple[str, np.ndarray]:
        """What the tests take as independent, and the one that each trial belongs to."""
        cells = self.trials.cells
        for noun in ("function", "instance"):
            if cells[noun].nunique() > 1:
                return noun, pd.factorize(cells[noun])[0][self.trials.cell]
        return "repeat", self.trials.repeat

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The test of each pair of models, the one that is higher in the table first."""
        errors = pd.DataFrame(self.log_error, columns=self.models)[self.order]
        return pairwise_tests(errors, self.cases[1])

    def ratios(self) -> pd.DataFrame:
        """Return `by_function`, followed by the rows for all functions."""
        whole = self.overall.set_index("model").loc[list(self.models)].reset_index()
        parts = [self.by_function, whole.assign(function=ALL)[self.by_function.columns]]
        return pd.concat(parts, ignore_index=True)
