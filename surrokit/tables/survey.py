"""What each column of a table is good for, and the help shown when none was chosen."""

import re
import shlex
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from surrokit.errors import InputError
from surrokit.tables.cells import fold, is_missing, tidy
from surrokit.tables.columns import spelling
from surrokit.tables.results import likely_results
from surrokit.tables.table import Table, listing

_COUNTER_NAME = re.compile(
    r"(eval|run|case|sample|row|design|test|job|trial)?[ _.-]?(id|index|no\.?|nr\.?|number|#)?"
)


class Kind(StrEnum):
    """What a column holds."""

    NUMBERS = "numbers"
    COUNTER = "run counter"
    CONSTANT = "constant"
    TEXT = "text"
    EMPTY = "empty"


def kind_of(table: Table, index: int) -> Kind:
    """Classify a column. A stray word does not hide its numbers: using it raises instead."""
    if not table.is_numeric(index):
        return Kind.EMPTY if all(map(is_missing, table.columns[index])) else Kind.TEXT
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


def levels(cells: Sequence[str]) -> list[str]:
    """The distinct values of a column, in order of appearance."""
    distinct = dict.fromkeys(map(tidy, dict.fromkeys(cells)))
    return [text for text in distinct if not is_missing(text)]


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
        examples = listing(_shortened(text) for text in levels(table.columns[index][:50])[:3])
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
    inputs = inputs or [index for index in varying if index not in targets]
    inputs = inputs or [index for index in free if kinds[index] is Kind.COUNTER]
    if targets and inputs:
        arguments = [*command, table.path, *table.options.as_arguments()]
        for option, indices in (("--target", targets), ("--inputs", inputs)):
            arguments += [option, ",".join(spelling(table, index) for index in indices)]
        lines.append("This is a guess. Check that --inputs has only what you set, and no result:")
        lines.append(f"  {shlex.join(arguments)}")
    return InputError("\n".join(lines))
