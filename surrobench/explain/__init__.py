"""Which inputs matter to a fitted model, and how. The modules, as the data flows:

A `subject` is one response's model over the ranges of its runs. `draws` gives other functions that
the runs would allow, and `indices` the Sobol indices of them all. `slices` and `formula` show the
model's shape, and `dependence` finds inputs that moved together. `effects` gathers all that,
`wording`, `figures` and `exhibits` present it, and `result` hands it over.
"""

from surrobench.explain.effects import Effects
from surrobench.explain.indices import Index
from surrobench.explain.result import Explanation, explain

__all__ = ["Effects", "Explanation", "Index", "explain"]
