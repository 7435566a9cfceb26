"""From rows to the weighted processes of `GPAverage`."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from surrogates.arrays import Array, Mask
from surrogates.base import MAX_TUNING_ROWS, tuning_rows, unit_range
from surrogates.gp.candidate import Candidate, weigh
from surrogates.gp.columns import Columns
from surrogates.gp.mixture import Member, Mixture
from surrogates.gp.posterior import Mode, Posterior
from surrogates.gp.prior import GENERAL, RIDGE, SMOOTH_ADDITIVE, SMOOTH_RIDGE, SPARSE
from surrogates.gp.sparse import SparseTerms
from surrogates.gp.warp import InverseWarp
from surrogates.kernel.expansion import Expansion, KernelBasis

SEARCH_ROWS = 200  # every structure is tuned on this many, and the promising ones then on more
# Each member holds an n x n matrix once deviations are asked for.
MANY_ROWS, MEMBERS_OF_MANY_ROWS = 3000, 2
OUTLIER_CHANCE = 0.02
GROSS_SHARE = 0.3  # of the squared residuals, which suspects must hold to be worth a second fit
CLEANER = 0.7  # the most that leaving them out may leave of the other rows' squared residuals
FEWEST_KEPT = 15
HARMLESS = 0.01  # of their deviation: if the other rows' error is less, no suspect spoils the fit
NEARLY_EXACT = 0.05  # an error, as a share of the responses' deviation
CLEAR_LEAD = 10.0  # in log evidence


@dataclass(frozen=True)
class Averaging:
    """The fit of one kind of table. `seed` picks the rows to tune on where there are many."""

    columns: Columns
    seed: int | None

    def solve(self, points: Array, y: Array) -> Mixture:
        """Fit the rows, or all but the outliers if the rest are then predicted far better."""
        if np.ptp(y) == 0:
            flat = KernelBasis("gaussian", points[:1], np.ones(points.shape[1]))
            constant = Member(Expansion.solve(flat, np.zeros(1), 1.0), InverseWarp.bounded(0.0))
            return Mixture((constant,), np.ones(1), float(y[0]), 0.0)
        mixture, residuals, suspects = self._fit(points, y)
        squares, rest = residuals**2, y[~suspects]
        is_gross = squares[suspects].sum() > GROSS_SHARE * squares.sum()
        if (
            is_gross
            and len(rest) >= FEWEST_KEPT
            and squares[~suspects].mean() > HARMLESS**2 * rest.var() > 0
        ):
            cleaned, without, _ = self._fit(points[~suspects], rest)
            if without @ without < CLEANER * squares[~suspects].sum():
                return replace(cleaned, outliers=np.column_stack([points, y])[suspects])
        return mixture

    def _fit(self, points: Array, y: Array) -> tuple[Mixture, Array, Mask]:
        """Return the mixture, its leave-one-out residuals, and the rows that look like outliers."""
        shares = unit_range(y)
        candidates = self._search(*tuning_rows(points, shares, SEARCH_ROWS, self.seed))
        if len(y) > SEARCH_ROWS:
            weights = weigh(candidates, MEMBERS_OF_MANY_ROWS if len(y) > MANY_ROWS else None)
            modes = [
                self._refine(each.mode, weight, points, shares)
                for each, weight in zip(candidates, weights, strict=True)
                if weight
            ]
            candidates = [Candidate.solve(mode, points, shares, self.columns) for mode in modes]
        weights = weigh(candidates)
        kept, weights = [candidates[k] for k in np.flatnonzero(weights)], weights[weights > 0]
        mixture = Mixture(
            tuple(each.member for each in kept), weights, float(y.min()), float(np.ptp(y))
        )
        # An outlier may lie anywhere in the responses' range, so its density is 1.
        log_densities = logsumexp([each.log_densities for each in kept], 0, weights[:, None])
        residuals = mixture.span * (weights @ [each.residuals for each in kept])
        return mixture, residuals, log_densities < np.log(OUTLIER_CHANCE)

    def _search(self, points: Array, y: Array) -> list[Candidate]:
        posterior = Posterior(points, y, self.columns)
        modes = posterior.search(GENERAL)
        candidates = [Candidate.solve(mode, points, y, self.columns) for mode in modes]
        error = min(each.error for each in candidates)
        # A clear ridge may be smooth, as may what a polynomial leaves of a nearly exact response.
        runner_up = sorted(mode.log_evidence for mode in modes)[-2]
        if modes[RIDGE].log_evidence > runner_up + CLEAR_LEAD:
            modes.append(posterior.resume(replace(modes[RIDGE], structure=SMOOTH_RIDGE)))
        if error < NEARLY_EXACT**2 * y.var():
            modes += posterior.search([SMOOTH_ADDITIVE], modes)
        # Sparse terms get a process only if they look promising, and keep it if it leads.
        terms = SparseTerms.choose(points, y)
        if len(terms.sizes) and terms.error < error:
            [sparse] = Posterior(points, y, self.columns, terms).search([SPARSE], modes)
            if sparse.log_evidence > max(mode.log_evidence for mode in modes):
                modes.append(sparse)
        later = modes[len(candidates) :]
        return candidates + [Candidate.solve(mode, points, y, self.columns) for mode in later]

    def _refine(self, mode: Mode, weight: float, points: Array, y: Array) -> Mode:
        """Tune on more rows. The work grows with their cube, and is shared out by weight."""
        rows = int(min(MAX_TUNING_ROWS, SEARCH_ROWS + len(y) / 2) * np.cbrt(weight))
        if min(rows, len(y)) < 1.25 * SEARCH_ROWS:
            return mode
        some = tuning_rows(points, y, rows, self.seed)
        refined = Posterior(*some, self.columns, mode.sparse).resume(mode)
        # Evidence compares only on the same rows.
        return replace(refined, log_evidence=mode.log_evidence)
