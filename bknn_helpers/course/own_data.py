"""Lesson 16's procedure, in which nothing can show a result from another file than the last.

A notebook keeps old variables when a cell fails. So each `Dataset` expires when the next file is
read or uploaded, even if that one is refused, and so does every result that came from it.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from html import escape
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

import ipywidgets
import numpy as np

from ..bayes.solution import BayesSolution
from ..bayes.solve import solve_bayes
from ..diagnosis.report import Diagnosis, diagnose
from ..equations import Equation
from ..io.assembly import Scan
from ..io.reader import read_scan
from ..problem import CauchyProblem
from ..validation import Array
from . import result_plots
from .picture import Picture
from .result_table import DownloadLink, write_result_table

SAMPLE = Path(str(files("bknn_helpers.course") / "sample_scan.csv"))


class ExpiredResultError(RuntimeError):
    """Another file has been chosen since this one was read."""


class Uploader(ipywidgets.HBox):
    """A button for a file, and one to return to the sample. It knows the current dataset."""

    def __init__(self) -> None:
        self.upload, self.status = ipywidgets.FileUpload(description="Your file"), ipywidgets.HTML()
        self.sample_button = ipywidgets.Button(description="Use the sample")
        self.upload.observe(lambda change: self.select_upload(change.new), names="value")
        self.sample_button.on_click(lambda _: self.select_sample())
        self.current: Dataset | None = None
        self.uploaded: Any = None
        super().__init__([self.upload, self.sample_button, self.status])

    def select_upload(self, uploads: tuple[Any, ...]) -> None:
        self.current, self.uploaded = None, uploads[0] if uploads else None
        name = self.uploaded.name if self.uploaded else SAMPLE.name
        self.status.value = f"Chosen: {escape(name)}. Now run the cells below."

    def select_sample(self) -> None:
        self.upload.value = ()  # otherwise uploading the same file again fires no change event
        self.select_upload(())

    def __repr__(self) -> str:
        return "<Buttons to upload a file>"


@cache
def get_uploader() -> Uploader:
    """Always the same widget, so that running its cell again keeps the upload."""
    return Uploader()


def read_dataset(file: str | Path | None, equation: Equation, **options: Any) -> Dataset:
    """Read the path or, if it is None, the upload or else the sample, as `bk.read_problem` does."""
    uploader = get_uploader()
    uploader.current = None
    source: str | Path | BytesIO
    if file is None and uploader.uploaded:
        source = BytesIO(uploader.uploaded.content)
        name = source.name = uploader.uploaded.name
    else:
        source = SAMPLE if file is None else file
        name = Path(source).name
    if uploader.status.value:
        origin = "" if file is None else ", from the path in the cell below"
        uploader.status.value = f"Chosen: {escape(name)}{origin}."
    try:
        scan = read_scan(source, equation, **options)
    except ValueError as error:
        raise error.with_traceback(None) from None  # the reader's frames would bury the message
    uploader.current = Dataset(name, options.get("sheet"), scan)
    return uploader.current


@dataclass(frozen=True, eq=False)
class Dataset:
    """A problem, and the name of the file and the sheet that it came from."""

    name: str
    sheet: str | None
    _scan: Scan

    def ensure_current(self) -> None:
        """Raise `ExpiredResultError` if another file has been chosen since this one was read."""
        if get_uploader().current is not self:
            raise ExpiredResultError(
                "There is no result: another file was chosen since this step's input was made, or "
                "the last one was refused. Run the cells again from the one that reads the file."
            )

    @property
    def scan(self) -> Scan:
        self.ensure_current()
        return self._scan

    @property
    def problem(self) -> CauchyProblem:
        return self.scan.problem

    @property
    def label(self) -> str:
        """The file, any sheet and frequency, and the stated k."""
        scan = self.scan
        sheet = f" ({self.sheet})" if self.sheet else ""
        frequency = f" at {scan.frequency:g} Hz" if scan.frequency else ""
        unit = " per metre" if scan.length_unit else ""
        return f"{self.name}{sheet}{frequency}, k = {scan.problem.equation.k:.4g}{unit}"

    def plot_nodes(self) -> Picture:
        return replace(result_plots.plot_nodes(self.scan), title=self.label)

    def diagnose(self) -> Diagnosis:
        """`bk.diagnose` on the problem. The result is cached."""
        self.ensure_current()
        return self._diagnosis

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return diagnose(self.problem)

    def solve(self, *arguments: Any, repair: bool = False, **options: Any) -> Result:
        """`bk.solve_bayes` on the problem or, with `repair`, on `diagnose`'s correction of it."""
        scan = replace(self.scan, problem=self.diagnose().corrected) if repair else self.scan
        return Result(self, scan, solve_bayes(scan.problem, *arguments, **options), repair)

    def __repr__(self) -> str:
        return f"{self.label}\n{self.problem!r}"


@dataclass(frozen=True, eq=False)
class Result:
    """The `solution` of `scan`, which is the dataset's or its repair, with figures and a table."""

    dataset: Dataset
    scan: Scan
    solution: BayesSolution
    is_repaired: bool

    @property
    def label(self) -> str:
        """Every output includes it, and so raises `ExpiredResultError` once the dataset expires."""
        repair = f", repaired with k = {self.scan.problem.equation.k:.4g}"
        return self.dataset.label + (repair if self.is_repaired else "")

    @cached_property
    def rows(self) -> Array:
        """The unmeasured nodes or, if there are none, all."""
        hidden = self.dataset.problem.hidden
        return np.flatnonzero(hidden if hidden.any() else ~hidden)

    def plot_band(self) -> Picture:
        """The field and its standard deviation at those nodes."""
        return replace(
            result_plots.plot_rows(self.solution, self.scan, self.rows), title=self.label
        )

    def plot_map(self) -> Picture:
        """The same over the domain or, in 3-D, over slices through its centre."""
        return replace(result_plots.plot_maps(self.solution, self.scan), title=self.label)

    def save_table(self, directory: str | Path = ".") -> DownloadLink:
        """Write the table of those nodes under a new name, and return a link to it."""
        return write_result_table(
            self.solution, self.scan, self.rows, self.dataset.name, self.label, Path(directory)
        )

    def __repr__(self) -> str:
        return f"{self.label}\n{self.solution!r}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self.label)}</b></p>{self.solution._repr_html_()}"
