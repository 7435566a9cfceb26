"""Which numbers of rows a study's problems, designs and models can take."""

from collections.abc import Sequence

import surrogates
from benchmarks.engine.pools import RowPool
from benchmarks.engine.problems import FunctionFailure, Problem, Truth, is_sequential, points
from benchmarks.engine.study import Study
from surrokit.errors import InputError
from surrokit.guard import silenced
from surrokit.recipes.recipe import Recipe
from testfunctions import FixedTable

MAX_ROWS = 100_000
MAX_TEST_VALUES = 50_000_000


def refuse_unusable_sizes(study: Study, problems: Sequence[Problem]) -> None:
    """Raise `InputError` if a problem or its design cannot give the rows of some size."""
    for problem in {(each.label, each.design): each for each in problems}.values():
        for rows in study.row_counts(problem.dimension):
            if refusal := _problem_refusal(problem, rows):
                raise InputError(f"{_place(problem, rows)}: {refusal}")


def declined_sizes(
    study: Study, problems: Sequence[Problem], models: Sequence[Recipe]
) -> tuple[tuple[int, int, int, str], ...]:
    """Return `Study.declined`. A model must take some size, and a size needs some model."""
    declined, entered = [], set()
    for p, problem in enumerate(problems):
        for rows in study.row_counts(problem.dimension):
            reasons = [_model_refusal(study, model, rows, problem.dimension) for model in models]
            if all(reasons):
                raise InputError(
                    f"{_place(problem, rows)}: {models[0].label!r} cannot serve: {reasons[0]}"
                )
            declined += [(p, rows, m, reason) for m, reason in enumerate(reasons) if reason]
            entered |= {m for m, reason in enumerate(reasons) if not reason}
    for p, rows, m, reason in declined:
        if m not in entered:
            place = _place(problems[p], rows)
            raise InputError(f"{place}: {models[m].label!r} cannot serve: {reason}")
    return tuple(declined)


def _place(problem: Problem, rows: int) -> str:
    return f"{problem.label!r} with {rows:,} training rows"


def _problem_refusal(problem: Problem, rows: int) -> str | None:
    source, most = problem.source, MAX_ROWS
    if isinstance(source, FixedTable):
        most = len(source.X)
    elif isinstance(source, RowPool):
        most = len(source.X) - 2
    elif problem.test_size * problem.dimension > MAX_TEST_VALUES:
        return f"test_size times the inputs must not pass {MAX_TEST_VALUES:,}"
    if not 2 <= rows <= most:
        return f"it can have from 2 to {most:,}"
    if problem.design and isinstance(source, Recipe):
        try:
            with silenced():
                design, function = problem.design.prototype(), source.prototype()
                # A sequential design is tried on two runs only, as they cost.
                stand_in = Truth(function, 0)
                points(design, function, 2 if is_sequential(design) else rows, 0, stand_in)
        except FunctionFailure as failure:
            return f"{problem.design.label!r} cannot serve: {failure}"
    return None


def _model_refusal(study: Study, model: Recipe, rows: int, inputs: int) -> str | None:
    if rows > study.max_rows.get(model.label, rows):
        return f"the study limits it to {study.max_rows[model.label]:,} rows"
    return surrogates.size_refusal(model.prototype(), rows, inputs)
