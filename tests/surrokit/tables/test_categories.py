import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from surrokit.errors import InputError
from surrokit.tables import matching_columns, matching_runs, pick_columns


def table_of(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [columns, *rows]) + "\n"


def with_factor(cells):
    x = np.random.default_rng(0).random((2, len(cells)))
    return table_of(x=x[0], alloy=cells, y=x[1])


def test_levels_are_sorted_and_spelt_as_first_seen(read):
    runs = pick_columns(read(with_factor(["Steel", "brass", "steel ", "BRASS."])), "y", "alloy,x")
    assert runs.levels == {"alloy": ("brass", "Steel")}
    assert runs.X[:, 0].tolist() == [1, 0, 1, 0]
    assert runs.columns["alloy"].tolist() == ["Steel", "brass", "Steel", "brass"]
    assert runs.columns["x"].dtype == float


@pytest.mark.parametrize("level", ["none", "NA", "-", "null", "?", "nan"])
def test_a_word_for_nothing_is_a_level_among_words(read, level):
    cells = ["oil", level, "", "#N/A", "lost", "oil", level]
    runs = pick_columns(read(with_factor(cells), missing=["Lost"]), "y", "alloy")
    assert set(runs.levels["alloy"]) == {"oil", level}
    assert runs.lines.tolist() == [2, 3, 7, 8]


def test_a_level_goes_with_its_incomplete_rows(read):
    runs = pick_columns(read("x,m,y\n,a,1\n1,b,2\n2,c,3\n3,b,5\n4,c,4\n"), "y", "x,m")
    assert runs.levels == {"m": ("b", "c")}
    assert runs.X[:, 1].tolist() == [0, 1, 0, 1]


def test_number_coded_levels(read):
    table = read(with_factor(["10", "2.0", "2", "NA", "1e1", "0.50"]))
    assert pick_columns(table, "y", "alloy").levels == {}
    runs = pick_columns(table, "y", "alloy", categorical="alloy")
    assert runs.levels == {"alloy": ("0.5", "2", "10")}
    assert runs.X.ravel().tolist() == [2, 1, 1, 2, 0]
    with pytest.raises(InputError, match="'x', which is not among the inputs"):
        pick_columns(table, "y", "alloy", categorical="x")


def test_a_stray_word_among_numbers_is_no_category(read):
    table = read(with_factor(["6061", "7075", "316L", "NA"] * 3))
    with pytest.raises(InputError, match=r"line 4, column 'alloy': '316L' is not a number"):
        pick_columns(table, "y", "rest")
    runs = pick_columns(table, "y", "rest", categorical="alloy")
    assert runs.levels["alloy"] == ("6061", "7075", "316L")
    assert runs.columns["alloy"].tolist() == ["6061", "7075", "316L"] * 3


@pytest.mark.parametrize(("levels", "rows"), [(51, 510), (19, 20), (5000, 5000)])
def test_too_many_levels(read, levels, rows):
    table = read(with_factor([f"p{row % levels}" for row in range(rows)]))
    with pytest.raises(InputError, match=f"'alloy' has {levels:,} different values in {rows:,}"):
        pick_columns(table, "y", "alloy,x")
    assert pick_columns(table, "y", "rest").inputs == ("x",)


def test_rest_takes_factors_and_no_other_text(read):
    x, y = np.random.default_rng(0).random((2, 8))
    text = table_of(
        label=[f"r{row}" for row in range(8)],
        solver=["fluent"] * 8,
        alloy=["Al", "Cu"] * 4,
        day=["2024-03-05"] * 4 + ["2024-03-06"] * 4,
        x=x,
        y=y,
        outcome=["OK"] * 7 + ["diverged"],
        Status=["a", "b"] * 4,
        other=["rerun", "", "", "noisy", "", "", "", "rerun"],
    )
    assert pick_columns(read(text), "y", "rest").inputs == ("alloy", "x")
    assert pick_columns(read(text), "y", "rest", "alloy").inputs == ("x",)
    with pytest.raises(InputError, match=r"--target y --inputs alloy,x$"):
        pick_columns(read(text), None, None)


def test_a_second_table_is_coded_by_the_given_levels(read):
    table = read("m,n,y\nSTEEL,2.0,1\nwood,3,2\n,NA,3\nnone,10,4\n'+,2,5\n")
    levels = {"m": ("+", "none", "Steel"), "n": ("2", "10")}
    expected = [[2, 0], [-1, -1], [nan, nan], [1, 1], [0, 0]]
    assert_array_equal(matching_columns(table, ["m", "n"], levels), expected)
    runs = matching_runs(table, ["m", "n"], ["y"], levels)
    assert_array_equal(runs.X, np.delete(expected, 2, axis=0))
    assert runs.columns["m"].tolist() == ["Steel", None, "none", "+"]


def test_units_are_kept_and_compared(read):
    units = pick_columns(read("a,b,y\n[in],-,MPa\n1,2,3\n4,1,5\n"), "y", "a,b").units
    assert units == {"a": "in", "y": "MPa"}
    for row in ("", "in,m,MPa\n", "(in),,\n"):
        assert len(matching_runs(read(f"a,b,y\n{row}1,2,3\n"), "ab", "y", units=units).X) == 1
    with pytest.raises(InputError, match=r"'a' is in 'cm', but .* in 'in'"):
        matching_columns(read("A,b\ncm,cm\n1,2\n"), ["a", "b"], units=units)
    with pytest.raises(InputError, match=r"'y' is in 'mPa', but .* in 'MPa'"):
        matching_runs(read("a,y\nin,mPa\n1,2\n"), ["a"], ["y"], units=units)
