"""Lesson 16's procedure: in Python, and in JupyterLab through Chromium."""

import csv
import re
from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace
from unittest.mock import Mock

import nbformat
import numpy as np
import pytest
from lab_driver import (
    ERROR_OUTPUT,
    JUPYTER_LAB,
    open_notebook,
    run_all_cells,
    start_server,
)
from lessons import ROOT
from markers import needs_browser
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from numpy.testing import assert_allclose
from openpyxl import Workbook

import bknn_helpers as bk
from bknn_helpers.course import own_data
from bknn_helpers.course.picture import BLUE

EQUATION = bk.Helmholtz(2 * np.pi * 1000 / 343)


def write_scan(path, dimension=2, seed=0):
    """A circle or sphere in millimetres, with two separate runs of unmeasured nodes."""
    shape = bk.polar_curve if dimension == 2 else bk.polar_surface
    boundary, axes = shape(lambda _: 0.1, 60), "xyz"[:dimension]
    field = bk.random_waves(EQUATION, 30, dimension=dimension, seed=seed)
    u = field.u(boundary.points) + 1e-3 * np.random.default_rng(0).normal(size=60)
    u[np.r_[10:14, 40:44]] = complex(np.nan, np.nan)
    header = [*(f"{a} (mm)" for a in axes), *(f"n{a}" for a in axes), "u_re (Pa)", "u_im (Pa)"]
    table = np.column_stack([1000 * boundary.points, boundary.normals, u.real, u.imag])
    np.savetxt(path, table, delimiter=",", header=",".join(header))
    return field


def count_curve_segments(png):
    """Count the disjoint ranges of pixel columns that the right panel's curve covers."""
    pixels = imread(BytesIO(png))[..., :3]
    right_panel = pixels[:, pixels.shape[1] // 2 :]
    has_curve = (np.abs(right_panel - to_rgb(BLUE)).max(axis=2) < 0.3).any(axis=0)
    return np.count_nonzero(has_curve[1:] & ~has_curve[:-1])


@pytest.fixture
def uploader():
    yield own_data.get_uploader()
    own_data.get_uploader().select_upload(())


@pytest.mark.parametrize("dimension", [2, 3])
def test_figures_and_table_name_the_file_and_read_back(dimension, tmp_path, uploader):
    write_scan(path := tmp_path / "=cost $_$.csv", dimension)
    data = own_data.read_dataset(path, EQUATION)
    result = data.solve("diffuse")
    label = "=cost $_$.csv, k = 18.32 per metre"
    assert label in repr(data)
    assert label in result._repr_html_()
    for picture in (data.plot_nodes(), result.plot_band(), result.plot_map()):
        assert picture.create_figure().get_suptitle() == label
        assert picture._repr_png_()
    assert len(result.plot_map().panels) == {2: 2, 3: 6}[dimension]

    link = result.save_table(tmp_path)
    saved, x = bk.read_problem(link.path, EQUATION), data.problem.points[data.problem.hidden]
    assert_allclose(saved.points, x)
    assert_allclose(saved.u, result.solution.u(x))
    assert_allclose(saved.dudn, result.solution.dudn(x, saved.normals))
    row = next(csv.DictReader(link.content.decode("utf-8-sig").splitlines()))
    assert row["source_file"] == "'=cost $_$.csv"
    assert row["description"] == f"'{label}"
    assert float(row["stated_k (1/m)"]) == EQUATION.k
    assert float(row["std (Pa)"]) == pytest.approx(result.solution.std(x[:1])[0])


def test_no_line_crosses_the_measured_rows(tmp_path, uploader):
    write_scan(tmp_path / "a.csv")
    figure = own_data.read_dataset(tmp_path / "a.csv", EQUATION).solve("diffuse").plot_band()
    for axes in figure.create_figure().axes:
        x = axes.lines[0].get_xdata()
        assert np.nanmax(np.diff(x)) <= 1
        assert set(np.round(x[~np.isnan(x)])) == {*range(10, 14), *range(40, 44)}


def test_3d_figures_mark_each_node_and_share_colour_scales(tmp_path, uploader):
    write_scan(tmp_path / "a.csv", dimension=3)
    result = own_data.read_dataset(tmp_path / "a.csv", EQUATION).solve("diffuse")
    for axes in result.plot_band().create_figure().axes:
        curve, dots = axes.lines
        assert np.isnan(np.diff(curve.get_xdata())).all()
        assert list(dots.get_xdata()) == list(result.rows)
    panels = [axes for axes in result.plot_map().create_figure().axes if axes.get_title()]
    assert len({axes.collections[0].get_clim() for axes in panels}) == 2
    assert all(len(axes.lines[0].get_xdata()) for axes in panels)


def test_markers_do_not_cover_the_map_of_a_scanned_plane(tmp_path, uploader):
    x, y = np.mgrid[:15, :15].reshape(2, -1) / 100
    table = np.column_stack([x, y, 0 * x, np.cos(10 * x)])
    np.savetxt(tmp_path / "a.csv", table, delimiter=",", header="x,y,z,u")
    result = own_data.read_dataset(tmp_path / "a.csv", EQUATION).solve("diffuse", k_std=0)
    field_panel = result.plot_map().create_figure().axes[0]
    assert not any(len(line.get_xdata()) for line in field_panel.lines)


def test_repair_reuses_the_diagnosis_and_is_named_in_the_table(tmp_path, uploader, monkeypatch):
    write_scan(tmp_path / "a.csv")
    data = own_data.read_dataset(tmp_path / "a.csv", bk.Helmholtz(3))
    diagnosis = SimpleNamespace(corrected=replace(data.problem, equation=EQUATION))
    monkeypatch.setattr(own_data, "diagnose", diagnose := Mock(return_value=diagnosis))
    assert data.diagnose() is diagnosis
    link = data.solve("diffuse", repair=True).save_table(tmp_path)
    diagnose.assert_called_once()
    assert "a.csv, k = 3 per metre, repaired with k = 18.32" in link.content.decode()


def test_label_names_the_sheet_and_the_frequency(tmp_path, uploader):
    workbook = Workbook()
    for row in [("f (Hz)", "x", "y", "u"), (500, 0, 0, 1), (1000, 0, 0, 2), (None, 1, 0, None)]:
        workbook.active.append(row)
    workbook.copy_worksheet(workbook.active).title = "run 2"
    workbook.save(tmp_path / "a.xlsx")
    data = own_data.read_dataset(tmp_path / "a.xlsx", EQUATION, sheet="run 2", frequency=1000)
    assert data.label == "a.xlsx (run 2) at 1000 Hz, k = 18.32"
    link = data.solve("diffuse").save_table(tmp_path)
    assert data.label in link.content.decode()
    assert len(bk.read_problem(link.path, EQUATION).points) == 1


def test_saving_replaces_no_other_result_and_keeps_the_warning(tmp_path, uploader):
    write_scan(tmp_path / "a.csv")
    result = own_data.read_dataset(tmp_path / "a.csv", EQUATION).solve("diffuse")
    first = result.save_table(tmp_path)
    assert result.save_table(tmp_path).path == first.path
    second = replace(result, solution=replace(result.solution, warning="On B₂.")).save_table(
        tmp_path
    )
    assert second.path.name == "a_recovered_k18.32_2.csv"
    assert first.path.read_bytes() == first.content
    assert "On B₂." in second.path.read_text(encoding="utf-8")


def test_a_result_expires_with_the_next_upload_or_refused_file(tmp_path, uploader):
    write_scan(tmp_path / "a.csv")

    def upload_empty_file():
        uploader.select_upload((SimpleNamespace(name="b.csv", content=b""),))

    def read_upload():
        with pytest.raises(ValueError, match=r"b\.csv: it is empty"):
            own_data.read_dataset(None, EQUATION)

    for choose_another in (upload_empty_file, read_upload):
        result = own_data.read_dataset(tmp_path / "a.csv", EQUATION).solve("diffuse")
        choose_another()
        calls = [result.__repr__, result.plot_band, result.plot_map, result.save_table]
        for call in [*calls, result.dataset.diagnose]:
            with pytest.raises(own_data.ExpiredResultError):
                call()


@pytest.mark.slow
@needs_browser
def test_upload_run_all_refusal_and_typed_path_in_jupyterlab(tmp_path):
    from playwright.sync_api import expect

    notebook = nbformat.read(ROOT / "notebooks/16_your_own_data.ipynb", as_version=4)
    end = next(i for i, cell in enumerate(notebook.cells) if cell.source.startswith("## 5."))
    del notebook.cells[end:]  # the later sections always use the sample
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    field = write_scan(tmp_path / "mine.csv")
    write_scan(tmp_path / "ball.csv", dimension=3)
    (tmp_path / "refused.csv").write_text("x,y,u (dB)\n0,0,1")

    with (
        start_server(JUPYTER_LAB, tmp_path) as server,
        open_notebook(server, "lesson.ipynb") as page,
    ):
        outputs = page.locator(".jp-OutputArea")

        def upload_file(name):
            with page.expect_file_chooser() as chooser:
                page.locator("button.widget-upload").click()
            chooser.value.set_files(tmp_path / name)
            expect(outputs.get_by_text(f"Chosen: {name}")).to_be_visible()

        run_all_cells(page)
        (sample_result,) = tmp_path.glob("sample_scan_recovered*")
        sample_content = sample_result.read_bytes()

        upload_file("mine.csv")
        page.get_by_role("button", name="Use the sample").click()
        expect(outputs.get_by_text("Chosen: sample_scan.csv")).to_be_visible()
        upload_file("mine.csv")
        run_all_cells(page)
        expect(outputs.get_by_text("mine.csv, k = 18.32")).to_have_count(3)
        expect(outputs.get_by_text("sample_scan")).to_have_count(0)
        band_cell = page.locator(".jp-CodeCell", has_text="result.plot_band()")
        assert count_curve_segments(band_cell.locator("img").screenshot()) == 2
        with page.expect_download() as download:
            outputs.get_by_text(re.compile("Download mine_recovered")).click()
        saved = bk.read_problem(download.value.path(), EQUATION)
        assert_allclose(saved.u, field.u(saved.points), atol=0.05)
        assert sample_result.read_bytes() == sample_content

        upload_file("refused.csv")
        editor = page.locator(".jp-CodeCell .cm-content", has_text="read_dataset").first
        editor.click()
        for _ in range(end):
            page.keyboard.press("Shift+Enter")
            if page.locator(".jp-Cell.jp-mod-active", has_text="result.save_table()").count():
                break
            expect(page.get_by_text("| Idle")).to_be_visible()
        page.keyboard.press("Control+Enter")
        expect(page.locator(ERROR_OUTPUT, has_text="phase is missing")).to_have_count(1)
        expect(page.locator(ERROR_OUTPUT, has_text="There is no result")).to_have_count(6)
        expect(outputs.get_by_text(re.compile("mine.csv|Download mine"))).to_have_count(0)

        source = next(cell.source for cell in notebook.cells if "read_dataset(" in cell.source)
        editor.fill(source.replace("file = None", 'file = "ball.csv"'))
        run_all_cells(page)
        expect(outputs.get_by_text("ball.csv, k = 18.32")).to_have_count(3)
        expect(outputs.get_by_text("Chosen: ball.csv, from the path")).to_be_visible()
        expect(outputs.locator("img")).to_have_count(3)
    assert len(list(tmp_path.glob("*_recovered_*"))) == 3
