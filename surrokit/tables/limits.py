"""The sizes beyond which a table is refused."""

from surrokit.errors import InputError

MAX_BYTES = 250_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
MAX_SHEET_AREA = 30_000_000  # Counts formatted empty cells, which some sheets have by the million.
MAX_LINE_LENGTH = 130_000  # Below the csv module's limit for one cell.


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse more than `limit` of `what`. The reader puts the file's name before the message."""
    if count > limit:
        raise InputError(f"it exceeds the limit of {limit:,} {what}")
