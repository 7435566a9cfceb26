from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import matching_columns, pick_columns, read_table, write_csv
from surrokit.tables.cells import is_word, tidy

EXAMPLES = 150
fuzz = settings(max_examples=EXAMPLES, suppress_health_check=[HealthCheck.function_scoped_fixture])

PIECES = [*',;\t "#%\n\r\0-:', "\n", "\n", "1", "2.5", "1,234", "1e308", "nan", "a", "b", "P1 - h"]
CELLS = ["1", "2", "0.5", "-3", "1,5", "1,234", "1e308", "", "nan", "a", "b", "mm", "#", '"', "9%"]
GRIDS = st.builds(
    lambda delimiter, rows: "\n".join(map(delimiter.join, rows)),
    st.sampled_from(",;\t "),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), max_size=8),
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header": st.integers(0, 3),
        "decimal": st.sampled_from(".,"),
        "delimiter": st.sampled_from([",", "space", "ab", "\0"]),
        "missing": st.lists(st.sampled_from(CELLS), max_size=2),
    },
)


def use(table):
    assert len(table) > 0
    assert len(set(table.names)) == len(table.names) == len(table.columns)
    for choice in [(None, None), ("1", "rest"), ("2", "1", "a"), ("b", "1:a,2", "1")]:
        with suppress(InputError):
            assert np.isfinite(pick_columns(table, *choice).X).all()


@pytest.mark.filterwarnings("error")
@fuzz
@given(GRIDS | st.lists(st.sampled_from(PIECES)).map("".join) | st.binary(), OPTIONS)
def test_any_file_gives_a_table_or_an_input_error(read, content, options):
    with suppress(InputError):
        use(read(content, **options))


@fuzz
@given(st.lists(st.tuples(st.integers(4, 5000), st.integers(0, 255)), max_size=3))
def test_any_damaged_workbook_gives_a_table_or_an_input_error(workbook, tmp_path, damage):
    path = tmp_path / "runs.xlsx"
    data = bytearray((path if path.exists() else workbook(s=[["a", "b"], [1, 2]])).read_bytes())
    for offset, byte in damage:
        data[offset % len(data)] = byte
    (tmp_path / "damaged.xlsx").write_bytes(data)
    with suppress(InputError):
        use(read_table(tmp_path / "damaged.xlsx"))


NAMES = st.text("ab=+-@#%/,;:\"' <$µ1", min_size=1, max_size=6).map(tidy).filter(is_word)


@fuzz
@given(st.lists(NAMES, min_size=1, max_size=4, unique_by=lambda name: name.lstrip("'")), st.data())
def test_what_we_write_reads_back(tmp_path, names, data):
    finite = st.floats(allow_nan=False, allow_infinity=False)
    X = data.draw(arrays(float, (data.draw(st.integers(1, 3)), len(names)), elements=finite))
    write_csv(tmp_path / "ours.csv", pd.DataFrame(X, columns=names))
    assert_array_equal(matching_columns(read_table(tmp_path / "ours.csv"), names), X)
