import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from surrobench.cli import main
from surrobench.model import Model, Response
from surrogates import PRS, Kriging, Space

GOOD = np.array([[a, b] for a in (0, 1, 2) for b in (0, 1, 2)], dtype=float)
COMMAND = [sys.executable, "-c", "from surrobench.cli import main; main()"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main(list(arguments))
        out, err = capsys.readouterr()
        assert exit.value.code == status, err
        return list(csv.DictReader(io.StringIO(out))), err

    return run


@pytest.fixture
def predict(run, tmp_path):
    """Predict with a model of y = a + 10 b."""

    def predict(text, *options, inputs=("a", "b"), target="y", model=PRS, failed=(), status=0):
        fitted = model().fit(GOOD, GOOD @ [1, 10])
        response = Response(fitted, "fit", 0.1, GOOD, np.reshape(failed, (-1, 2)))
        Model(Space.learn(inputs, GOOD, {}), {target: response}).save(tmp_path / "model")
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        return run("predict", "model", "new.csv", *options, status=status)

    return predict


def column(rows, name):
    return [float(row[name] or "nan") for row in rows]


def test_columns_are_matched_by_name_and_all_are_kept(predict):
    rows, _ = predict('B;note;A;id\n1,5;"x, y";0,5;007\n2;;1;008\n')
    assert list(rows[0]) == ["B", "note", "A", "id", "y", "y_outside"]
    assert list(rows[0].values())[:4] == ["1.5", "x, y", "0.5", "007"]
    assert_allclose(column(rows, "y"), [15.5, 21])


def test_deviations_and_marks(predict):
    rows, notes = predict("a,b\n1,1\n1,2.2\n4,4\n", model=Kriging, failed=[5, 5])
    assert column(rows, "y_outside") == [0, 1, 1]
    assert column(rows, "y_near_failure") == [0, 0, 1]
    assert 0 <= column(rows, "y_std")[0] < column(rows, "y_std")[2]
    assert column(rows, "y_low")[2] < column(rows, "y")[2] < column(rows, "y_high")[2]
    assert "outside the region of the runs: 2 of 3" in notes
    assert "y_std" not in predict("a,b\n1,1\n", "--no-std", model=Kriging)[0][0]


def test_rows_with_missing_inputs_keep_their_place(predict):
    rows, notes = predict("a,b\n1,\n1,1\n#N/A,2\n-999,1\n2,2\n", "--missing", "-999")
    assert_allclose(column(rows, "y"), [np.nan, 11, np.nan, np.nan, 22])
    assert "3 of 5 rows" in notes


def test_the_table_s_own_target_is_kept(predict):
    (row,), _ = predict("a,b,Y,y_given\n1,1,7,8\n")
    assert (row["Y_given"], row["y_given"], float(row["y"])) == ("7", "8", pytest.approx(11))


def test_a_bare_table_gives_the_inputs_in_order(predict):
    rows, notes = predict("1 2\n2 0\n")
    assert_allclose(column(rows, "y"), [21, 2])
    assert "a, b, in that order" in notes
    assert "no header" in predict("1 2 3\n", status=2)[1]


def test_bad_input_is_one_message(predict, run):
    assert "no column 'b'" in predict("a,c\n1,2\n", status=2)[1]
    assert "line 3, column 'b'" in predict("a,b\n1,2\n1,oops\n1,1\n", status=2)[1]
    assert "not a model file" in run("predict", "new.csv", "model", status=2)[1]


def test_blocks_join_up(predict, monkeypatch):
    monkeypatch.setattr("surrokit.tables.reader.BLOCK_CELLS", 100)
    rows, _ = predict("a,b\n" + "".join(f"{a},0\n" for a in range(400)))
    assert_allclose(column(rows, "y"), np.arange(400), atol=1e-6)


@pytest.mark.parametrize("name", ["<script>", "=1+1", "$x_1^$", "@a", "-x", "#n", "f(a,b)", "µ:1"])
def test_a_design_with_any_name_can_be_predicted(run, predict, tmp_path, name):
    run("design", "--out", "design.csv", "--", f"{name}=0:2", "b=0:2")
    text = (tmp_path / "design.csv").read_text(encoding="utf-8")
    rows, _ = predict(text, inputs=(name, "b"), target="=2+2")
    written = f"'{name}" if name[0] in "=@-" else name
    assert list(rows[0])[:3] == [written, "b", "'=2+2"]
    X = np.column_stack([column(rows, written), column(rows, "b")])
    assert_allclose(column(rows, "'=2+2"), X @ [1, 10])


def test_formulas_in_cells_stay_text(predict):
    rows, _ = predict("a,b,note\n-1,1,=A1\n1,1,-1+2\n1,1,-3\n")
    assert [row["note"] for row in rows] == ["'=A1", "'-1+2", "-3"]
    assert rows[0]["a"] == "-1"


def test_a_closed_pipe_is_quiet(predict, tmp_path):
    predict("a,b\n1,1\n")
    (tmp_path / "new.csv").write_text("a,b\n" + "1,1\n" * 200_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "predict", "model", "new.csv"], **pipes) as process:
        assert process.stdout.readline().startswith(b"a,b,y")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_design_has_one_run_in_each_stratum(run):
    rows, _ = run("design", "a=-4:4", "b=1:1e8", "--rows", "8", "--log", "b")
    assert sorted(np.floor(column(rows, "a"))) == list(range(-4, 4))
    assert sorted(np.floor(np.log10(column(rows, "b")))) == list(range(8))


def test_a_design_follows_its_seed(run):
    first, again, other = (run("design", "a=0:1", "--seed", seed)[0] for seed in "112")
    assert first == again != other
    assert len(first) == 10


def test_a_design_overwrites_only_when_asked(run, tmp_path):
    (tmp_path / "runs.csv").write_text("results")
    assert "--force" in run("design", "a=0:1", "--out", "runs.csv", status=2)[1]
    assert (tmp_path / "runs.csv").read_text() == "results"
    run("design", "a=0:1", "--out", "runs.csv", "--force")
    assert (tmp_path / "runs.csv").read_text().startswith("a\n0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a=1", "NAME=LOW:HIGH"),
        ("0:1", "needs a name"),
        ("a=2:1", "lower one first"),
        ("a=0:inf", "finite"),
        ("a=nan:1", "finite"),
        ("a=0:1 a=1:2", "twice"),
        ("a=0:1 --log a", "positive"),
        ("gap=1:2 --log gab", "did you mean 'gap'"),
        ("a=0:1 --rows 1000000000", "limited to"),
    ],
)
def test_bad_designs(run, arguments, message):
    assert message in run("design", *arguments.split(), status=2)[1]
