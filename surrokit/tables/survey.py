"""What each column of a table is good for, and the help shown when the choice is not clear."""

import re
import shlex
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.categories import MAX_LEVELS, levels_of
from surrokit.tables.cells import fold, tidy
from surrokit.tables.columns import spelling
from surrokit.tables.results import likely_results
from surrokit.tables.table import Table, listing

_COUNTER_NAME = re.compile(
    r"(eval|run|case|sample|row|design|test|job|trial|exp(eriment)?|std|standard)?"
    r"[ _.-]?(id|index|no\.?|nr\.?|number|order|#)?"
)
_RECORD_NAME = re.compile(
    r"(pt|point|space|build) ?type|center ?pt|blocks?|rep(licate)?|seed"
    r"|(.*[ _.])?(status|converged|comments?|notes?|remarks?|date|timestamp)"
)
_RECORD_CELL = re.compile(
    r"ok|done|success\w*|completed?|converged|pass(ed)?|fail\w*|error|\d+[-/.:]\d+[-/.:]\d+.*"
)


class Kind(StrEnum):
    """What a column holds."""

    NUMBERS = "numbers"
    CATEGORY = "category"
    COUNTER = "run counter"
    RECORD = "bookkeeping"
    CONSTANT = "constant"
    TEXT = "text"
    EMPTY = "empty"


def kind_of(table: Table, index: int) -> Kind:
    """Classify a column. A stray word does not hide its numbers: using it raises instead."""
    name = fold(table.names[index])
    if _RECORD_NAME.fullmatch(name):
        return Kind.RECORD
    if not table.is_numeric(index):
        levels = levels_of(table, index)
        if len(levels) < 2:
            return Kind.CONSTANT if levels else Kind.EMPTY
        if 2 * sum(bool(_RECORD_CELL.fullmatch(fold(level))) for level in levels) >= len(levels):
            return Kind.RECORD
        # A factor is given for nearly every run, and its levels recur.
        is_given = sum(map(bool, map(str.strip, table.columns[index]))) >= 0.75 * len(table)
        recurs = len(levels) <= min(MAX_LEVELS, len(table) / 2)
        return Kind.CATEGORY if is_given and recurs else Kind.TEXT
    try:
        values = table.numbers(index, is_input=True)
    except InputError:
        return Kind.NUMBERS
    values = values[~np.isnan(values)]
    distinct = len(np.unique(values))
    if distinct <= 1:
        return Kind.CONSTANT
    counts_up = values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))
    is_label = _COUNTER_NAME.fullmatch(name) and distinct == len(values) and not (values % 1).any()
    return Kind.COUNTER if is_label or (counts_up and distinct > 2) else Kind.NUMBERS


def other_inputs(
    table: Table, targets: list[int], grouping: list[int], coded: list[int]
) -> tuple[list[int], dict[int, bool]]:
    """The other columns that look like inputs, and the `likely_results`."""
    others = (index for index in range(len(table.names)) if index not in targets)
    kinds = {index: Kind.CATEGORY if index in coded else kind_of(table, index) for index in others}
    numbers = [index for index in kinds if kinds[index] is Kind.NUMBERS]
    factors = [i for i in kinds if kinds[i] is Kind.CATEGORY and (i in coded or i not in grouping)]
    results = likely_results(table, targets, numbers, factors)
    inputs = sorted({*numbers, *factors} - {*results})
    # With nothing else to go on, 1, 2, 3... is the sweep of a real input.
    return inputs or [index for index in kinds if kinds[index] is Kind.COUNTER][-1:], results


def choice_needed(
    table: Table,
    command: Sequence[str],
    targets: list[int],
    inputs: list[int],
    grouping: list[int],
    coded: list[int],
) -> InputError:
    """The error that lists the columns and proposes a command, for the user to check."""
    kinds = [kind_of(table, index) for index in range(len(table.names))]
    lines = [f"{table.path}: choose columns with --target and --inputs. It has {len(table)} rows:"]
    width = min(60, max(map(len, table.names)))
    for index, (name, kind) in enumerate(zip(table.names, kinds, strict=True)):
        texts = [*filter(None, dict.fromkeys(map(tidy, table.columns[index][:50])))][:3]
        examples = listing(text if len(text) <= 24 else f"{text[:21]}..." for text in texts)
        also = f"  ({table.aliases[index][0]})" if table.aliases[index] else ""
        lines.append(f"{index + 1:4}  {name:{width}}  {kind:11}  {examples}{also}".rstrip())

    last = [i for i, kind in enumerate(kinds) if kind is Kind.NUMBERS and i not in inputs][-1:]
    inputs, results = (
        (inputs, {}) if inputs else other_inputs(table, targets or last, grouping, coded)
    )
    if targets and results:
        names = listing(table.names[index] for index in results)
        lines[0] = (
            f"{table.path}: {names} may be among the results, and a result that is used as an "
            "input makes any model look too good. Say which columns you set, with --inputs:"
        )
    targets = targets or sorted([*results, *last])
    if targets and inputs:
        arguments = [*command, table.path, *table.options.as_arguments()]
        options = {"target": targets, "inputs": inputs, "group": grouping, "categorical": coded}
        for option in filter(options.get, options):
            arguments += [f"--{option}", ",".join(spelling(table, i) for i in options[option])]
        lines.append("This is a guess. Check that --inputs has only what you set, and no result:")
        lines.append(f"  {shlex.join(arguments)}")
    return InputError("\n".join(lines))
