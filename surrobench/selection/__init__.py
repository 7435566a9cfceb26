"""Choosing a surrogate for each response of a table.

`plan` settles what to compare and refuses bad input before any fitting. `contest` compares the
`candidates`, and gives the `records` that `wording`, `exhibits`, `page` and `serial` put into
words, tables and JSON.
"""

from surrobench.selection.api import carry_out, select
from surrobench.selection.plan import Options, make_plans
from surrobench.selection.records import Candidate, Ranking
from surrobench.selection.result import Selection

__all__ = ["Candidate", "Options", "Ranking", "Selection", "carry_out", "make_plans", "select"]
