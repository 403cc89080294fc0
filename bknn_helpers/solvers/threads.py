"""Limit the BLAS to one thread during a call: on matrices this small, more only add overhead."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit, _active_count = Lock(), ExitStack(), 0
_get_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """The limit is process-wide: of overlapping calls, the first sets it and the last ends it."""
    global _active_count
    with _lock:
        if _active_count == 0:
            _limit.enter_context(_get_controller().limit(limits=1, user_api="blas"))
        _active_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_count -= 1
            if _active_count == 0:
                _limit.close()
