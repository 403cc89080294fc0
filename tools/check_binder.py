"""Run lesson 07 in Chromium on a server that was built from binder/, and move its slider.

Usage: python tools/check_binder.py http://127.0.0.1:8888/ TOKEN
"""

import sys
from pathlib import Path

from lab_driver import Server, move_slider, open_notebook, run_all_cells

SCREENSHOT = Path(__file__).parent.parent / "build" / "binder.png"


def check_server(server: Server) -> None:
    """Raise an AssertionError unless the lesson trains its BKNN and the widget responds."""
    with open_notebook(server, "notebooks/07_bknn.ipynb") as page:
        run_all_cells(page)
        move_slider(page)
        page.screenshot(path=SCREENSHOT)
    print(f"Lesson 07 ran, and its widget responded. See {SCREENSHOT}.")


if __name__ == "__main__":
    check_server(Server(*sys.argv[1:]))
