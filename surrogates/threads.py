"""Keeping the linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import LibController, ThreadpoolController


@cache
def _libraries() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread, as a context or a decorator. Cores are better spent on folds.

    numpy and scipy each bring a BLAS. Between many short calls, the idle threads of one spin on
    the cores that the other needs, which makes a fit many times slower.
    """
    before = [(library, library.get_num_threads()) for library in _libraries()]
    before = [(library, count) for library, count in before if count != 1]
    for library, _ in before:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in before:
            library.set_num_threads(count)
