"""What each column of a table is good for, and the help shown when none was chosen."""

import re
import shlex
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.categories import MAX_LEVELS, levels_of
from surrokit.tables.cells import fold, is_missing, tidy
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
    RECORD = "bookkeeping"
    COUNTER = "run counter"
    CONSTANT = "constant"
    TEXT = "text"
    EMPTY = "empty"


def kind_of(table: Table, index: int) -> Kind:
    """Classify a column. A stray word does not hide its numbers: using it raises instead."""
    if all(map(is_missing, table.columns[index])):
        return Kind.EMPTY
    if _RECORD_NAME.fullmatch(fold(table.names[index])):
        return Kind.RECORD
    if not table.is_numeric(index):
        return _kind_of_text(table, index)
    is_named_counter = _COUNTER_NAME.fullmatch(fold(table.names[index])) is not None
    try:
        values = table.numbers(index, numeric_codes=False)
    except InputError:
        return Kind.NUMBERS
    values = values[~np.isnan(values)]
    distinct = len(np.unique(values))
    if distinct <= 1:
        return Kind.CONSTANT
    counts_up = values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))
    is_label = is_named_counter and distinct == len(values) and not (values % 1).any()
    return Kind.COUNTER if is_label or (counts_up and distinct > 2) else Kind.NUMBERS


def _kind_of_text(table: Table, index: int) -> Kind:
    """A factor is given for nearly every run, and its levels recur."""
    levels = levels_of(table, index)
    if 2 * sum(bool(_RECORD_CELL.fullmatch(fold(level))) for level in levels) >= len(levels):
        return Kind.RECORD
    is_sparse = sum(not cell.strip() for cell in table.columns[index]) > len(table) / 4
    if is_sparse or len(levels) > min(MAX_LEVELS, len(table) / 2):
        return Kind.TEXT
    return Kind.CATEGORY if len(levels) > 1 else Kind.CONSTANT


def _shortened(text: str) -> str:
    return text if len(text) <= 24 else f"{text[:21]}..."


def choice_needed(
    table: Table,
    command: Sequence[str],
    targets: list[int] | None,
    inputs: list[int] | None,
) -> InputError:
    """The error that lists the columns and proposes a command, for the user to check."""
    kinds = [kind_of(table, index) for index in range(len(table.names))]
    lines = [f"{table.path}: choose columns with --target and --inputs. It has {len(table)} rows:"]
    width = min(60, max(map(len, table.names)))
    for index, (name, kind) in enumerate(zip(table.names, kinds, strict=True)):
        examples = listing(
            _shortened(text) for text in [*dict.fromkeys(map(tidy, table.columns[index][:50]))][:3]
        )
        also = f"  ({table.aliases[index][0]})" if table.aliases[index] else ""
        lines.append(f"{index + 1:4}  {name:{width}}  {kind:11}  {examples}{also}".rstrip())

    taken = targets or inputs or []
    free = [index for index in range(len(kinds)) if index not in taken]
    varying = [index for index in free if kinds[index] is Kind.NUMBERS]
    if not targets:
        targets = varying[-1:]
        if not inputs:
            targets = [*likely_results(table, targets, varying[:-1]), *targets]
    elif results := likely_results(table, targets, varying):
        names = listing(table.names[index] for index in results)
        lines.append(f"These look like results too, so they are not proposed as inputs: {names}")
        varying = [index for index in varying if index not in results]
    varying += [index for index in free if kinds[index] is Kind.CATEGORY]
    inputs = inputs or [index for index in sorted(varying) if index not in targets]
    inputs = inputs or [index for index in free if kinds[index] is Kind.COUNTER]
    if targets and inputs:
        arguments = [*command, table.path, *table.options.as_arguments()]
        for option, indices in (("--target", targets), ("--inputs", inputs)):
            arguments += [option, ",".join(spelling(table, index) for index in indices)]
        lines.append("This is a guess. Check that --inputs has only what you set, and no result:")
        lines.append(f"  {shlex.join(arguments)}")
    return InputError("\n".join(lines))
