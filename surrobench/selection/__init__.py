"""Choosing a surrogate for each response of a table. The modules, as the data flows:

`runs` takes arrays and frames, and `pattern` looks at their design. `plan` settles what to compare,
and refuses bad input before any fit. `scoring` cross-validates, and `ranking` picks and fits the
winner. `accuracy` holds it to the user's need. `wording`, `cautions` and `exhibits` put the
`records` into words, tables and figures, and `result` hands them over.
"""

from surrobench.selection.plan import Options, make_plans
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.result import Selection, carry_out, select

__all__ = ["Candidate", "Options", "Ranking", "Selection", "carry_out", "make_plans", "select"]
