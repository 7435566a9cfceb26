"""Telling the runs from the other rows below a table's header."""

from collections.abc import Iterable, Iterator

from surrokit.errors import InputError
from surrokit.tables.cells import Row, is_number, is_word, tidy
from surrokit.tables.layout import Layout, filled_width, has_values, is_prose
from surrokit.tables.names import descriptions

_CHANGE = (
    "the columns change at line {}. Keep one table in the file, "
    "or give --header LINE to skip all above that line"
)


def run_rows(rows: Iterable[Row], layout: Layout, skipped: dict[str, list[int]]) -> Iterator[Row]:
    """The rows that are runs. Lines that the user should hear of go into `skipped`, by reason.

    A lone remark is passed over. Other text ends the table if a gap sets it apart, unless the
    rows after it could continue the table or outnumber its runs.
    """
    headings, key = [_texts(row) for row in layout.above], min(layout.numeric, default=0)
    plain_length = layout.fields if layout.fields == layout.width else None
    count = last_run = gap = end = 0
    for row in rows:
        line, cells, is_comment = row
        is_regular = len(cells) == plain_length or layout.is_regular(cells)
        # The first test settles nearly every row, and quickly.
        if not is_regular or is_comment or end or not cells[key].lstrip(" +-")[:1].isdigit():
            texts = _texts(row)
            if not texts or (texts in headings and not has_values(texts)):
                gap = gap if texts else line
                continue
            if is_comment:
                if _renames_columns(row, layout):
                    raise InputError(_CHANGE.format(line))
                if is_regular and layout.is_clean(cells):
                    skipped["as comments, though they look like runs"].append(line)
                continue
            if end or _is_text(cells, layout, is_regular, gap > last_run):
                end = end or (line if any(texts[:-1]) else 0)
                count -= any(map(is_number, cells))
                is_abrupt = end == line and gap <= last_run
                if is_abrupt or count < 0 or (is_regular and layout.is_clean(cells)):
                    raise InputError(_CHANGE.format(end or line))
                skipped["as no part of the table"].append(gap := line)
                continue
            if not is_regular:
                found = len(cells) if len(cells) != layout.fields else len(texts)
                raise InputError(
                    f"line {line} has {found} field{'s' * (found > 1)} where the other rows have "
                    f"{layout.width}. Correct it, or start it with # to skip it"
                )
        count, last_run = count + 1, line
        yield row


def _texts(row: Row) -> list[str]:
    return list(map(tidy, row.cells[: filled_width(row.cells)]))


def _is_text(cells: list[str], layout: Layout, is_regular: bool, after_gap: bool) -> bool:
    """Whether a row is a remark, a heading or a detail such as "Rows,30", and no failed run."""
    if not is_regular:
        return is_prose(cells[:1] if after_gap else cells)
    displaces_numbers = len(layout.numeric) > 1 and any(is_word(cells[i]) for i in layout.numeric)
    return (after_gap or displaces_numbers) and is_prose(cells) and layout.words.isdisjoint(cells)


def _renames_columns(comment: Row, layout: Layout) -> bool:
    """Whether a comment gives a parameter a new meaning, or is the header with changes."""
    if described := descriptions([comment]):
        return described | descriptions(layout.above) != descriptions(layout.above) | described
    names = _texts(layout.header) if layout.header and layout.header.is_comment else []
    return 2 * len({*_texts(comment)} & {*names}) > len(_texts(comment)) > 1
