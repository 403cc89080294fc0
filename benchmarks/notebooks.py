"""Run each lesson in a process of its own, render its figures, and move its sliders.

Usage: python benchmarks/notebooks.py [NOTEBOOK ...]
It needs Linux.
"""

import json
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stdout
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from IPython.core.interactiveshell import InteractiveShell
from measure import format_two_digits, print_header, print_row

from bknn_helpers.course.widgets import Explorer


def measure_lesson(path: Path) -> tuple[float, str, str]:
    """The lesson's seconds, its peak megabytes, and its slowest redraw."""
    start, cells = time.perf_counter(), json.loads(path.read_text())["cells"]
    with TemporaryDirectory() as directory, chdir(directory), redirect_stdout(StringIO()):
        shell, results = InteractiveShell.instance(), []
        shell.display_formatter.active_types = shell.display_formatter.format_types  # type: ignore
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            results.append(shell.run_cell("".join(cell["source"])))
            results[-1].raise_error()
    seconds, redraw_seconds, has_button = time.perf_counter() - start, [], False
    for explorer in (result.result for result in results if isinstance(result.result, Explorer)):
        has_button = explorer.button in explorer.children
        for slider in explorer.controls.values():
            initial_index = slider.index
            for index in {0, len(slider.options) - 1} - {initial_index}:
                start, slider.index = time.perf_counter(), index
                if has_button:
                    explorer.redraw()
                redraw_seconds.append(time.perf_counter() - start)
            slider.index = initial_index
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    redraw = format_two_digits(max(redraw_seconds)) + " (Run)" * has_button
    return seconds, format_two_digits(peak), redraw


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    notebooks = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
    paths, total_seconds = [Path(path).resolve() for path in sys.argv[1:] or notebooks], 0.0
    print_header("Lesson", "Seconds", "Peak MB", "Slowest redraw, s")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for path, (seconds, *cells) in zip(paths, pool.map(measure_lesson, paths), strict=True):
            print_row(path.stem.split("_")[0], f"{seconds:.1f}", *cells)
            total_seconds += seconds
    print_row("sum", f"{total_seconds:.0f}", "", "")
