"""Check that a study's time grows linearly with its trials, and its memory hardly at all.

    python tests/measure/scaling.py [TRIALS]
    python tests/measure/scaling.py --overhead

Runs a cheap study with a tenth of TRIALS (default 100,000) and then with all, each in a new
process. It times the stages apart, and gives the main process's peak memory after each.

`--overhead` gives the processor time that a run adds to about 400 fits of 50 ms each.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from sklearn.base import BaseEstimator

STUDY = """
functions = ["branin"]
surrogates = ["prs", "rbf-tps"]
methods = ["loo"]
sizes = [5]
test_size = 100
repeats = {trials}
"""


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(trials):
    import benchmarks

    stages = {}

    def stage(name, work):
        start = perf_counter()
        result = work()
        stages[name] = perf_counter() - start, peak_megabytes()
        return result

    with tempfile.TemporaryDirectory() as folder:
        study, out = Path(folder, "cheap.toml"), Path(folder, "out")
        study.write_text(STUDY.format(trials=trials))
        stage("run", lambda: benchmarks.run_study(study, out, report=False))
        run = stage("resume", lambda: benchmarks.run_study(study, out, report=False))
        stage("report", lambda: benchmarks.write_report(run, out))
    return stages


class Busy(BaseEstimator):
    """Takes 50 ms of processor time to fit, and next to none to predict."""

    def __init__(self, number=0):
        self.number = number

    def fit(self, X, y):
        end = process_time() + 0.05
        while process_time() < end:
            pass
        return self

    def predict(self, X, return_std=False):
        return (X[:, 0], np.ones(len(X))) if return_std else X[:, 0]


def overhead():
    from benchmarks import run_study

    for models in (1, 4):
        surrogates = [Busy(number) for number in range(models)]
        study = {"functions": ["untuned"], "surrogates": surrogates, "methods": [], "sizes": [10]}
        with tempfile.TemporaryDirectory() as folder:
            start = process_time()
            run = run_study(study, folder, repeats=25 // models, in_process=True, report=False)
            share = (process_time() - start) / (0.05 * len(run.fits)) - 1
        print(f"{len(run.fits)} fits, {models} to a trial: {share:.1%} more")


def main(trials):
    small, large = (
        json.loads(subprocess.check_output([sys.executable, __file__, "--measure", str(count)]))
        for count in (trials // 10, trials)
    )
    print(f"{trials // 10:,} -> {trials:,} trials")
    for name in small:
        (t0, m0), (t1, m1) = small[name], large[name]
        print(
            f"{name:<8}{t0:7.1f} ->{t1:7.1f} s (x{t1 / t0:.1f})"
            f"{m0:7.0f} ->{m1:5.0f} MB (x{m1 / m0:.2f})"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(int(sys.argv[2]))))
    elif sys.argv[1:] == ["--overhead"]:
        overhead()
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
