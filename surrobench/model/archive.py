"""The model file: an uncompressed zip of one JSON manifest and float64 .npy arrays.

Loading parses JSON and copies numbers. Nothing in the file is imported, unpickled or unpacked,
so its arrays take no more memory than they take on disk.
"""

import json
import math
import os
import zipfile
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.lib import format as npy
from sklearn.base import clone

from cvmethods import predict_checked  # Importing it also gives the ensembles their tags.
from surrobench.model.response import Response
from surrogates import Encoded, from_state, is_storable, to_state
from surrogates.base import MAX_KERNEL_ROWS
from surrogates.space import Input, Kind, Space
from surrogates.sums import FixedSum
from surrogates.wrappers.encoded import Encoding
from surrokit.errors import InputError
from surrokit.files import atomic_write

KIND = "surrobench model"
FORMAT = 2
MANIFEST = "model.json"
MAX_MANIFEST_BYTES = 10_000_000


Contents = tuple[Space, dict[str, Response]]


def write(space: Space, responses: dict[str, Response], path: str | os.PathLike[str]) -> None:
    """Write a model atomically. Only this package's own surrogates can be stored."""
    check_replaceable(Path(path))
    targets = []
    arrays = {}
    for number, (name, response) in enumerate(responses.items()):
        if not is_storable(response.estimator):
            raise InputError(f"{response.surrogate} cannot be saved: only built-in surrogates can")
        state, fitted = to_state(response.estimator)
        cv_rmse = float(response.cv_rmse) if math.isfinite(response.cv_rmse) else None
        targets.append(
            {
                "name": name,
                "surrogate": response.surrogate,
                "unit": response.unit,
                "cv_rmse": cv_rmse,
                "state": state,
            }
        )
        arrays[f"{number}/good_runs"] = response.good_runs
        arrays[f"{number}/failed_runs"] = response.failed_runs.reshape(-1, len(space.inputs))
        arrays |= {f"{number}/state/{key}": array for key, array in fitted.items()}
    manifest = {
        "kind": KIND,
        "format": FORMAT,
        "written_by": f"surrobench {version('surrobench')}",
        **asdict(space),
        "targets": targets,
    }
    # A bare ZipInfo has a fixed date, so one model always gives the same bytes.
    with atomic_write(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for key, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{key}.npy"), "w", force_zip64=True) as member:
                npy.write_array(
                    member, np.asarray(array, "<f8"), version=(1, 0), allow_pickle=False
                )


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but an earlier model, or an empty file."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(InputError):
        if path.is_file() and read(path):
            return
    raise InputError(f"{path} is not a model file that loads, so it is kept: choose another name")


def read(path: str | os.PathLike[str]) -> Contents:
    """Read a model file. Raises InputError if it is foreign, damaged or of a newer format."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - only failing to open is not damage
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    with file:
        # The manifest comes first, so even a cut-off file is known by its name in the zip header.
        if not file.read(30 + len(MANIFEST)).endswith(MANIFEST.encode()):
            raise InputError(f"{path} is not a model file: `surrobench select --save` writes one")
        try:
            with zipfile.ZipFile(file) as archive:
                _check_members(archive.infolist(), os.fstat(file.fileno()).st_size)
                return _read_model(archive, _read_manifest(archive, path))
        except InputError:
            raise
        except Exception as error:  # zipfile, json and numpy each fail in many ways on bad bytes.
            raise InputError(f"{path} is cut off or damaged ({error})") from error


def _check_members(members: list[zipfile.ZipInfo], file_size: int) -> None:
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it has been compressed")
    if sum(member.file_size for member in members) > file_size:
        raise ValueError("its parts claim more bytes than it has")


def _read_manifest(archive: zipfile.ZipFile, path: object) -> dict[str, Any]:
    if archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise ValueError(f"{MANIFEST} is too large")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest.get("kind") != KIND:
        raise InputError(f"{path} is not a surrobench model file")
    if manifest["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has model format {manifest['format']!r}, and this version reads up to "
            f"{FORMAT}: upgrade surrobench"
        )
    return manifest


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        if npy.read_magic(member) != (1, 0):
            raise ValueError(f"{name} is not a version 1.0 array")
        shape, _, dtype = npy.read_array_header_1_0(member)
        size = archive.getinfo(name).file_size - member.tell()
        if dtype != "<f8" or math.prod(shape) * dtype.itemsize != size:
            raise ValueError(f"{name} does not hold the numbers that it declares")
        # A deviation needs an n x n matrix, which a small file must not be able to ask for.
        if "/state/" in name and max(shape, default=0) > MAX_KERNEL_ROWS:
            raise ValueError(f"{name} is longer than any fitted model's arrays")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)


def _read_model(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Contents:
    arrays = {
        name.removesuffix(".npy"): _read_array(archive, name)
        for name in set(archive.namelist()) - {MANIFEST}
    }
    space = _space_of_format_1(manifest, arrays) if manifest["format"] == 1 else _space(manifest)
    inputs, logged = space.names, tuple(space.columns("log"))
    responses = {}
    for number, target in enumerate(manifest["targets"]):
        prefix = f"{number}/state/"
        fitted = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        runs = [arrays[f"{number}/{kind}_runs"] for kind in ("good", "failed")]
        if any(rows.shape[1:] != (len(inputs),) or not np.isfinite(rows).all() for rows in runs):
            raise ValueError("its runs do not match its inputs")
        cv_rmse = math.nan if target["cv_rmse"] is None else float(target["cv_rmse"])
        estimator = from_state(target["state"], fitted)
        if manifest["format"] == 1 and logged:  # Its surrogates take the logarithms.
            estimator = _behind_logarithms(estimator, logged)
        good, failed = runs
        surrogate, unit = str(target["surrogate"]), str(target.get("unit", ""))
        responses[target["name"]] = Response(estimator, surrogate, cv_rmse, good, failed, unit)
    if not responses or not all(isinstance(n, str) for n in (*inputs, *responses)):
        raise ValueError("it lacks the names of its inputs or targets")
    # Parts that do not fit together should fail now, not halfway through a user's table.
    for response in responses.values():
        predict_checked(response.estimator, response.good_runs[:1])
        space.keeps_sums(response.good_runs[:1])
    return space, responses


def _space(manifest: dict[str, Any]) -> Space:
    inputs = tuple(Input(**each | {"levels": tuple(each["levels"])}) for each in manifest["inputs"])
    sums = tuple(
        FixedSum(**each | {"columns": tuple(each["columns"])}) for each in manifest["sums"]
    )
    space = Space(inputs, sums)
    numbers = [*space.bounds.ravel(), *(each.total + each.tolerance for each in sums)]
    if not np.isfinite(numbers).all() or len(space.columns(*get_args(Kind))) < len(inputs):
        raise ValueError("its inputs have unknown kinds, or ranges that are NaN or infinite")
    return space


def _space_of_format_1(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Space:
    runs = np.vstack([arrays["0/good_runs"], arrays["0/failed_runs"]])
    return Space.learn(manifest["inputs"], runs, {}, manifest["log_inputs"])


def _behind_logarithms(fitted: Any, logged: tuple[int, ...]) -> Encoded:
    wrapper = Encoded(clone(fitted), logged=logged)
    wrapper.estimator_, wrapper.n_features_in_ = fitted, fitted.n_features_in_
    wrapper.encoding_ = Encoding((0,) * fitted.n_features_in_, logged)
    return wrapper
