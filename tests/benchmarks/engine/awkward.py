"""Plug-ins that misbehave, or that show what they were given."""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import ShuffleSplit
from threadpoolctl import threadpool_info

from benchmarks import RowPool
from surrogates import PRS


class Faulty(BaseEstimator):
    def __init__(self, fault="none", when_rows=None):
        self.fault = fault
        self.when_rows = when_rows

    def fit(self, X, y):
        self.fault_ = self.fault if self.when_rows in (None, len(y)) else "none"
        self.mean_ = y.mean()
        match self.fault_:
            case "raise":
                raise RuntimeError("no licence")
            case "exit":
                sys.exit(3)
            case "die":
                os._exit(9)
            case "hang":
                time.sleep(600)
            case "litter":
                print("litter")
                warnings.warn("litter", stacklevel=1)
            case "vandal":
                X[:], y[:] = 0, 0
            case "unseeded":
                self.mean_ += np.random.default_rng().normal()
        return self

    def predict(self, X):
        shape = (len(X), 2) if self.fault_ == "shape" else len(X)
        return np.full(shape, np.nan if self.fault_ == "nan" else self.mean_)


class Plain:
    def fit(self, X, y):
        self.mean = y.mean()

    def predict(self, X):
        return np.full(len(X), self.mean)


class SeedEcho:
    """A method whose score is its seed."""

    def __init__(self, random_state=0):
        self.random_state = random_state

    def compare(self, models, X, y, bounds=None, groups=None):
        return [self.random_state for _ in models]


class ThreadCount:
    def compare(self, models, X, y, bounds=None, groups=None):
        return [max(library["num_threads"] for library in threadpool_info()) for _ in models]


class Miscounts:
    def compare(self, models, X, y, bounds=None, groups=None):
        return []


class Line:
    bounds = ((0, 1), (0, 1))

    def __init__(self, fault="none"):
        self.fault = fault

    def __call__(self, X):
        y = X @ [1, 2]
        if self.fault == "raise":
            raise RuntimeError("diverged")
        return {"nan": y * np.nan, "shape": X, "constant": y * 0}.get(self.fault, y)


class Upside(Line):
    bounds = ((1, 0),)


def unbounded(X):
    return X[:, 0]


class Waves:
    """At its fourth design in a process, it does what a file in `signals` asks, once."""

    bounds = ((0, 1), (0, 1))

    def __init__(self, signals):
        self.signals, self.calls = Path(signals), 0

    def __call__(self, X):
        self.calls += 1
        os.write(1, b"litter")
        if self.calls > 4 and self.take("die"):
            os.kill(os.getppid(), 9)  # the Dask worker that this process serves
            os._exit(9)
        if self.calls > 4 and self.take("hang"):
            time.sleep(60)
        return np.sin(5 * X[:, 0]) + X[:, 1] ** 2

    def take(self, name):
        try:
            (self.signals / name).rename(self.signals / f"{name}-taken")
        except FileNotFoundError:
            return False
        return True


def pool():
    X = np.random.default_rng(0).random((40, 2))
    return RowPool(X, X @ [1, 2], groups=np.arange(40) // 4)


quadratic = PRS(degree=2)
splitter = ShuffleSplit(3, test_size=0.3)
