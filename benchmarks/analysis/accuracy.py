"""How well each method chooses within one lineup, beside two baselines that use no data."""

from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from benchmarks.analysis.choices import divide, highest, judge, lowest
from benchmarks.analysis.intervals import (
    MIN_DESIGNS,
    BootstrappedMeans,
    Interval,
    percentile,
    wilson,
)
from benchmarks.analysis.trials import ALL, Trials

LOO, MOA = "loo", "moa"
RANDOM, FIXED = "(random)", "(fixed)"
TRUTH = "(test R²)"
MEASURES = ("best", "worst", "log_ratio")  # those that are bootstrapped


class Accuracy:
    """Rates, losses and paired differences, from the trials that offer a choice.

    Pooled intervals redraw the functions too, unless they are `fixed`, as the paper's are.
    """

    def __init__(self, trials: Trials, fixed: bool = False) -> None:
        self.trials = trials = trials.take(trials.offers_choice & bool(trials.methods))
        self.fixed = fixed
        scores = {name: trials.scores[..., m] for m, name in enumerate(trials.methods)}
        scores[RANDOM] = np.zeros(trials.r2.shape)
        if {"kriging", "prs"} <= set(trials.surrogates):
            order = [{"kriging": 0.0, "prs": 2.0}.get(name, 1.0) for name in trials.surrogates]
            scores[FIXED] = np.broadcast_to(order, trials.r2.shape)
        self.choosers = tuple(scores)
        self.counts = trials.counts
        self._over = lru_cache(maxsize=8)(self._means_over)  # The claims ask for a few, often.
        self._outcomes = [judge(each, trials.r2, trials.rmse) for each in scores.values()]

    @property
    def anchors(self) -> tuple[str, ...]:
        """The methods that others are compared with: the paper's two, or else the first."""
        methods = self.trials.methods
        return tuple(name for name in (LOO, MOA) if name in methods) or methods[:1]

    @property
    def pooled_cells(self) -> np.ndarray:
        """The cells that enter pooled rows."""
        return np.flatnonzero(self.trials.cells.pooled & (self.counts > 0))

    @property
    def has_enough_designs(self) -> bool:
        """Whether the pooled bootstrap intervals can bear a conclusion."""
        units = self._units(self.pooled_cells)
        has_many_units = units is not None and units.max() + 1 >= MIN_DESIGNS
        return bool(has_many_units or (self.counts[self.pooled_cells] >= MIN_DESIGNS).all())

    def _units(self, cells: np.ndarray) -> np.ndarray | None:
        return None if self.fixed else self.trials.units(cells)

    def _values(self, measure: str) -> np.ndarray:
        return np.column_stack([getattr(outcome, measure) for outcome in self._outcomes])

    @cached_property
    def _means(self) -> BootstrappedMeans:
        return BootstrappedMeans(np.stack([self._values(m) for m in MEASURES], axis=1), self.counts)

    def _means_over(self, cells: tuple[int, ...]) -> np.ndarray:
        return self._means.over(np.array(cells), self._units(np.array(cells)))

    def bootstrapped(self, cells: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        """Return the bootstrapped mean over `cells` for each (measure, chooser)."""
        means = self._over(tuple(cells))
        return {
            (measure, chooser): means[:, i, j]
            for i, measure in enumerate(MEASURES)
            for j, chooser in enumerate(self.choosers)
        }

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row for each scope and chooser: the contents of accuracy.csv."""
        lost = self.trials.cell_sums(self._values("r2_lost"))
        correlation = self.trials.cell_sums(self._values("rank_correlation"))
        rows = []
        for scope in self.trials.scopes():
            means, count = self.bootstrapped(scope.cells), int(self.counts[scope.cells].sum())
            is_redrawn = self._units(scope.cells) is not None
            for j, name in enumerate(self.choosers):
                best, worst = (_rate(means[e, name], count, is_redrawn) for e in ("best", "worst"))
                if name == RANDOM:  # An expectation, which no luck of the designs can move.
                    best, worst = Interval(best.value), Interval(worst.value)
                rows.append(
                    {"function": scope.function, "size": scope.size, "method": name}
                    | {"trials": count, "best_rate": best.value, "worst_rate": worst.value}
                    | best.columns("best_rate")
                    | worst.columns("worst_rate")
                    | percentile(np.expm1(means["log_ratio", name])).columns("selection_loss")
                    | {"r2_lost": lost[scope.cells, j].sum() / count}
                    | {"rank_correlation": correlation[scope.cells, j].sum() / count}
                )
        keys = ["function", "size", "method", "trials", "best_rate", "worst_rate"]
        return pd.DataFrame(rows, columns=None if rows else keys)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """The fully pooled rates of each chooser, with its seconds and extra true runs a trial."""
        rates = self.rates[(self.rates["function"] == ALL) & (self.rates["size"] == ALL)]
        trials = self.trials.take(np.isin(self.trials.cell, self.pooled_cells))
        spent = {
            "seconds": np.nansum(trials.score_seconds, axis=1),
            "extra_runs": np.nan_to_num(trials.extra_runs).max(axis=1),  # Candidates share them.
        }
        costs = pd.DataFrame({name: pd.DataFrame(each).mean() for name, each in spent.items()})
        rates = rates.join(costs.set_axis(trials.methods), on="method")
        return rates.drop(columns=["function", "size"]).reset_index(drop=True)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each chooser against each anchor, over the pooled functions, by size and in all."""
        pairs = [
            (name, anchor)
            for done, anchor in enumerate(self.anchors, start=1)
            for name in self.choosers
            if name not in self.anchors[:done]
        ]
        rows = []
        for scope in (scope for scope in self.trials.scopes() if scope.function == ALL):
            means = self.bootstrapped(scope.cells)
            for name, anchor in pairs:
                row: dict[str, object] = {"size": scope.size, "method": name, "against": anchor}
                for column, interval in _compare(means, name, anchor).items():
                    row.update(interval.columns(column))
                rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def picks(self) -> pd.DataFrame:
        """How often the test set and each method put each candidate first, and last."""
        trials = self.trials.take(np.isin(self.trials.cell, self.pooled_cells))
        tested = np.isfinite(trials.r2)
        rankings = zip(trials.methods, np.moveaxis(trials.scores, 2, 0), strict=True)
        frames = []
        for name, scores in [(TRUTH, -trials.r2), *rankings]:
            first, last = (
                (marked / marked.sum(axis=1, keepdims=True)).mean(axis=0)
                for marked in (lowest(scores, tested), highest(scores, tested))
            )
            columns = {"criterion": name, "surrogate": trials.surrogates}
            frames.append(pd.DataFrame(columns | {"ranked_first": first, "ranked_last": last}))
        return pd.concat(frames, ignore_index=True)


def _rate(bootstrapped: np.ndarray, trials: int, is_redrawn: bool) -> Interval:
    """Wilson's interval, widened by the bootstrap's where that redraws functions."""
    interval = wilson(bootstrapped[0], trials)
    return interval.widened(percentile(bootstrapped)) if is_redrawn else interval


def _compare(means: dict[tuple[str, str], np.ndarray], a: str, b: str) -> dict[str, Interval]:
    loss_a, loss_b = np.expm1(means["log_ratio", a]), np.expm1(means["log_ratio", b])
    return {
        "best_difference": percentile(means["best", a] - means["best", b]),
        "worst_difference": percentile(means["worst", a] - means["worst", b]),
        "loss_difference": percentile(loss_a - loss_b),
        "loss_ratio": percentile(divide(loss_a, loss_b)),
    }
