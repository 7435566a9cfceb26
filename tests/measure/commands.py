"""Time the commands that work on a table, start-up included, with their peak memory.

    python tests/measure/commands.py            # the full sizes, which take several minutes
    python tests/measure/commands.py --sizes 40x3 --predictions 10000

Memory is the largest sum of resident sizes over the command and its workers, sampled 20 times a
second. It needs psutil, from the `test` extra.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from surrobench.selection.plan import CANDIDATES

COLUMNS = ["--target", "y", "--inputs", "rest"]
PREDICTING_SIZE = (500, 8)


def write_table(path, rows, inputs, seed=0):
    """A smooth response with an interaction and 1% noise, at random points."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, inputs))
    y = np.sin(4 * X) @ (1 / np.arange(1, inputs + 1)) + X[:, 0] * X[:, -1]
    y += 10 + rng.normal(0, 0.01 * y.std(), rows)
    header = ",".join([*(f"x{i + 1}" for i in range(inputs)), "y"])
    np.savetxt(path, np.column_stack([X, y]), "%.8g", ",", header=header, comments="")
    return path


def resident_bytes(process):
    total = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            total += each.memory_info().rss
    return total


def measure(label, folder, *arguments):
    output, errors = folder / "output", folder / "errors"
    command = [sys.executable, "-m", "surrobench", *map(str, arguments)]
    peak, start = 0, time.perf_counter()
    with output.open("wb") as out, errors.open("wb") as err:
        process = psutil.Popen(command, stdout=out, stderr=err, stdin=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(0.05)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{label} failed: {errors.read_text()}")
    remark = ""
    if "--json" in arguments:
        entry = json.loads(output.read_text())["targets"]["y"]
        remark = f"{entry['best']} won; {len(entry['skipped'])} skipped"
    print(f"| {label} | {seconds:.1f} | {peak / 1e6:,.0f} | {remark} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", nargs="+", default=["100x6", "1000x8", "5000x10", "100000x8"])
    parser.add_argument("--predictions", type=int, default=1_000_000)
    arguments = parser.parse_args()
    sizes = [tuple(map(int, size.split("x"))) for size in arguments.sizes]

    print("| Command | Seconds | Peak MB | Result |\n|:--|--:|--:|:--|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        runs, model = folder / "runs.csv", folder / "model"
        select = ["select", runs, *COLUMNS, "--json"]
        measure("--help", folder, "--help")
        measure(
            "design, 100 x 6", folder, "design", *(f"x{i}=0:1" for i in range(6)), "--rows", 100
        )
        for size in sizes:
            write_table(runs, *size)
            shape = "{:,} x {}".format(*size)
            measure(f"select, {shape}", folder, *select)
            if size == sizes[0]:
                plain = ["--models", ",".join(name for name in CANDIDATES if name != "gp-average")]
                measure(f"select without gp-average, {shape}", folder, *select, *plain)
                measure(f"select --out, {shape}", folder, *select, "--out", folder / "page")
                measure(
                    f"suggest 10 runs, {shape}", folder, "suggest", runs, *COLUMNS, "--runs", 10
                )
        if count := arguments.predictions:
            write_table(runs, *PREDICTING_SIZE)
            points = write_table(folder / "points.csv", count, PREDICTING_SIZE[1], seed=1)
            shape = "{:,} x {}".format(*PREDICTING_SIZE)
            saving = ["--models", "kriging-matern", "--save", model]
            measure(f"select kriging-matern --save, {shape}", folder, *select, *saving)
            measure(f"predict {count:,} rows", folder, "predict", model, points)
            measure(
                f"predict {count:,} rows --no-std", folder, "predict", model, points, "--no-std"
            )
            # A polynomial costs next to nothing, so this is the time to read and write the text.
            measure(f"select prs --save, {shape}", folder, *select, "--models=prs", "--save", model)
            measure(f"predict {count:,} rows with prs", folder, "predict", model, points)


if __name__ == "__main__":
    main()
