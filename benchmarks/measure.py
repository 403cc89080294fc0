"""Measure a call's time and peak memory, and print Markdown tables."""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Mapping

import numpy as np
from threadpoolctl import threadpool_limits

import bknn_helpers as bk

MAX_REPEAT_COUNT, MAX_TOTAL_SECONDS = 15, 0.5  # for the median of a fast call
SLOW_CALL_SECONDS = 3  # a solve that takes longer is timed while it is traced, to run it once


def measure_seconds(call: Callable[[], object]) -> float:
    """The median duration of as many calls as fit into the budget, and of at least one."""
    durations: list[float] = []
    while len(durations) < MAX_REPEAT_COUNT and sum(durations) < MAX_TOTAL_SECONDS:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return float(np.median(durations))


def format_cost(call: Callable[[], object]) -> str:
    """A table cell with the seconds and, in brackets, the peak megabytes."""
    tracemalloc.start()
    try:
        start = time.perf_counter()
        call()
        duration, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    except ValueError as error:
        if "limit" not in str(error):
            raise
        return "refused"
    finally:
        tracemalloc.stop()
    duration = duration if duration > SLOW_CALL_SECONDS else measure_seconds(call)
    return f"{format_two_digits(duration)} ({format_two_digits(peak / 1e6)})"


def format_two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def print_header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|:--|{'--:|' * (len(columns) - 1)}")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_tables(printers: Mapping[str, Callable[[], None]]) -> None:
    """Print the tables that the command line names, or all of them, on one core."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=bk.PoorFitWarning):
        for name in sys.argv[1:] or printers:
            printers[name]()
