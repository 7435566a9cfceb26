"""Keeping the linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread, as a context or a decorator. Cores are better spent on folds.

    numpy and scipy each bring a BLAS. Between many short calls, the idle threads of one spin on
    the cores that the other needs, which makes a fit many times slower.
    """
    with _controller().limit(limits=1, user_api="blas"):
        yield
