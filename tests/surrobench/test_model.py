import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from surrobench.model import Model, Response, load
from surrogates import PRS, Encoded, Kriging, Space
from surrokit.errors import InputError

FIXTURE = Path(__file__).parent / "fixtures" / "model-format-1.zip"
INPUTS = ("gap", "load")
GOOD = np.random.default_rng(1).uniform([0, 1], [1, 1000], (20, 2))
FAILED = np.array([[2.0, 500.0], [0.5, 0.01]])
SPACE = Space.learn(INPUTS, np.vstack([GOOD, FAILED]), {}, ["load"])
QUERIES = np.random.default_rng(2).uniform([0, 1], [2, 1000], (50, 2))


def truth(X):
    return X[:, 0] ** 2 + np.log(X[:, 1])


@pytest.fixture(scope="module")
def model():
    exact = Encoded(PRS(), logged=[1]).fit(GOOD, truth(GOOD))
    wavy = Encoded(Kriging(), logged=[1]).fit(GOOD, np.sin(truth(GOOD)))
    responses = {
        "exact": Response(exact, "prs", np.nan, GOOD, FAILED[:0]),
        "wavy": Response(wavy, "kriging", 0.1, GOOD, FAILED),
    }
    return Model(SPACE, responses)


def test_predictions_are_in_the_table_s_units(model):
    assert_allclose(model.predict(QUERIES, "exact"), truth(QUERIES), rtol=1e-9)
    assert model.predict(QUERIES).shape == (50, 2)
    assert model.predict([0.5, 10], "exact") == pytest.approx([0.25 + np.log(10)])


def test_intervals_are_shaped_like_predictions(model):
    low, high = model.predict_interval(QUERIES, 0.5, "wavy")
    wider = model.assess(QUERIES)["wavy"]
    assert (
        (wider.low < low) & (low < wider.mean) & (wider.mean < high) & (high < wider.high)
    ).all()
    with pytest.raises(InputError, match="prs has no deviations"):
        model.predict_interval(QUERIES)


def test_frames_are_matched_by_name(model):
    frame = pd.DataFrame({"note": "x", "LOAD": QUERIES[:, 1], "gap": QUERIES[:, 0]})
    assert_allclose(model.predict(frame), model.predict(QUERIES), rtol=1e-9)
    with pytest.raises(InputError, match="'gap'"):
        model.predict(frame.drop(columns="gap"))
    with pytest.raises(InputError, match="gap, load"):
        model.predict(np.ones((2, 3)))


def test_one_input_takes_a_vector():
    x = np.arange(4.0)[:, None]
    line = Model(
        Space.learn(["x"], x, {}), {"y": Response(PRS().fit(x, 2 * x[:, 0]), "prs", 0, x, x[:0])}
    )
    assert_allclose(line.predict([1.5, 2.5]), [3, 5])


def test_unusable_rows_give_nan(model):
    rows = [[np.nan, 5], [0.5, 0], [0.5, 5]]
    assert np.isnan(model.predict(rows, "wavy")).tolist() == [True, True, False]
    assert np.isnan(model.assess(rows[:2])["wavy"].std).all()


def test_marks_follow_their_definitions(model):
    def scaled(X):
        return np.column_stack([X[:, 0], np.log(X[:, 1])]) / [
            2 - GOOD[:, 0].min(),
            np.log(GOOD[:, 1].max() / 0.01),
        ]

    def distance(runs):
        return np.linalg.norm(scaled(QUERIES)[:, None] - scaled(runs), axis=2).min(axis=1)

    marks = model.assess(QUERIES)["wavy"]
    assert_array_equal(marks.near_failure, distance(FAILED) < distance(GOOD))
    assert_array_equal(marks.outside, (QUERIES.clip(GOOD.min(0), GOOD.max(0)) != QUERIES).any(1))
    assert 0 < marks.near_failure.sum() < 50
    assert not model.assess(GOOD)["wavy"].outside.any()


def test_a_new_process_predicts_identically(model, tmp_path):
    model.save(tmp_path / "model")
    np.save(tmp_path / "queries.npy", QUERIES)
    script = (
        "import numpy as np; from surrobench.model import load;"
        "p = load('model').assess(np.load('queries.npy'));"
        "np.save('out.npy', [p['exact'].mean, p['wavy'].mean, p['wavy'].std])"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    here = model.assess(QUERIES)
    expected = [here["exact"].mean, here["wavy"].mean, here["wavy"].std]
    assert_array_equal(np.load(tmp_path / "out.npy"), expected)


def test_saving_a_loaded_model_gives_the_same_bytes(model, tmp_path):
    model.save(tmp_path / "first")
    load(tmp_path / "first").save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_format_1_still_loads():
    expected = pd.read_csv(FIXTURE.with_suffix(".csv"))
    for name, prediction in load(FIXTURE).assess(expected).items():
        assert_allclose(prediction.mean, expected[name], rtol=1e-6)
        assert (prediction.std is not None) == (f"{name}_std" in expected)
        if prediction.std is not None:
            assert_allclose(prediction.std, expected[f"{name}_std"], rtol=1e-3)


def test_a_failed_save_keeps_the_old_file(model, tmp_path, monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model"
    path.write_bytes(FIXTURE.read_bytes())
    foreign = Response(LinearRegression().fit(GOOD, truth(GOOD)), "mine", 1, GOOD, FAILED)
    with pytest.raises(InputError, match="mine cannot be saved"):
        Model(SPACE, {"y": foreign}).save(path)
    monkeypatch.setattr("numpy.lib.format.write_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [FIXTURE.read_bytes()]


def rewritten(folder, changes, compression=zipfile.ZIP_STORED):
    path = folder / "changed"
    with zipfile.ZipFile(FIXTURE) as old, zipfile.ZipFile(path, "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, old.read(name)))
    return path


def manifest(**changes):
    with zipfile.ZipFile(FIXTURE) as archive:
        return {"model.json": json.dumps(json.loads(archive.read("model.json")) | changes)}


def array(descr, shape, data=b""):
    file = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + data


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (lambda: manifest(format=3), "format 3.*upgrade"),
        (lambda: manifest(kind="other"), "not a surrobench model"),
        (lambda: manifest(inputs=["gap"]), "damaged"),
        (lambda: manifest(targets=[]), "damaged"),
        (lambda: {"model.json": manifest()["model.json"].replace('"PRS"', '"Path"')}, "damaged"),
        (lambda: {"model.json": "[" * 100_000}, "damaged"),
        (lambda: {"0/state/a0.npy": array("<f8", (2,), np.full(2, np.nan).tobytes())}, "NaN"),
        (lambda: {"model.json": manifest()["model.json"].replace("1e-13", "NaN")}, "NaN"),
        (lambda: {"0/good_runs.npy": array("<f8", (10**12, 2))}, "numbers that it declares"),
        (lambda: {"0/good_runs.npy": array("|O", (1,), bytes(8))}, "numbers that it declares"),
        (lambda: {"0/state/a0.npy": array("<f8", (10**5,), bytes(8 * 10**5))}, "longer than"),
    ],
)
def test_altered_files_are_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(rewritten(tmp_path, changes()))


def test_nothing_is_unpacked(tmp_path):
    with pytest.raises(InputError, match="compressed"):
        load(rewritten(tmp_path, {}, zipfile.ZIP_DEFLATED))


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", b"\x80\x04\x95" + bytes(60)])
def test_foreign_files(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="not a model file"):
        load(tmp_path / "file")


@given(share=st.floats(0.01, 0.999))
def test_cut_off_files(tmp_path_factory, share):
    path, data = tmp_path_factory.mktemp("cut") / "model", FIXTURE.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(InputError, match="cut off"):
        load(path)


def test_a_flipped_bit_in_an_array_is_noticed(tmp_path):
    data = bytearray(FIXTURE.read_bytes())
    data[data.index(b"\x93NUMPY") + 130] ^= 1
    (tmp_path / "model").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "model")
