import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain

import binder_links
import pytest
from lessons import LESSONS, ROOT
from nbclient import NotebookClient
from nbconvert.filters import strip_ansi
from nbformat.v4 import new_code_cell, new_notebook
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def read_project_metadata(root=ROOT):
    return tomllib.loads((root / "pyproject.toml").read_text())["project"]


def test_environment_files_match_the_python_version_of_pyproject():
    text = (ROOT / "environment.yml").read_text()
    python_version = (ROOT / ".python-version").read_text().strip()
    assert read_project_metadata()["requires-python"] == f">={python_version}"
    assert f"- python={python_version}\n" in text


def test_the_citation_and_the_changelog_state_the_version_and_one_date():
    version, citation = read_project_metadata()["version"], (ROOT / "CITATION.cff").read_text()
    date = re.search(r'date-released: "(\d{4}-\d\d-\d\d)"', citation)[1]
    assert f"\nversion: {version}\n" in citation
    assert f"\n## {version} ({date})\n" in (ROOT / "CHANGELOG.md").read_text()


def test_constraints_pin_every_dependency_by_name_and_version_only():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    versions = {
        canonicalize_name(name): version for name, version in (line.split("==") for line in lines)
    }
    extras = read_project_metadata()["optional-dependencies"]
    del extras["benchmark"], extras["deepxde"]
    for requirement in map(
        Requirement, chain(read_project_metadata()["dependencies"], *extras.values())
    ):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_kernel_traceback_has_no_escape_codes():
    source = "def divide(x):\n    return 1 / x\n\ndivide(0)"
    notebook = new_notebook(cells=[new_code_cell(source)])
    NotebookClient(notebook, allow_errors=True).execute()
    (error,) = notebook.cells[0].outputs
    text = strip_ansi("\n".join(error.traceback))
    assert "----> 2     return 1 / x\n" in text
    assert "^[" not in text


def test_collection_downloads_nothing():
    code = """
import sys, pytest
from bknn_helpers.course import lens_horn
lens_horn.fetch_files = lambda: sys.exit("collection requested lesson 15's measurements")
sys.exit(pytest.main(["--collect-only", "--quiet", "notebooks/15_a_real_measurement.ipynb"]))
"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert "15_a_real_measurement.ipynb::check_exercises" in output


def test_binder_links_exist_exactly_when_project_urls_are_set():
    has_links = "mybinder.org" in (ROOT / "README.md").read_text()
    assert has_links == ("urls" in read_project_metadata())


def test_enable_binder_links_adds_links_and_replaces_earlier_ones(tmp_path):
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    binder_links.enable_binder_links("https://github.com/first/place", tmp_path)
    binder_links.enable_binder_links("https://github.com/second/place.git", tmp_path)
    readme = (tmp_path / "README.md").read_text()
    assert read_project_metadata(tmp_path)["urls"] == {
        "Repository": "https://github.com/second/place"
    }
    assert readme.count("mybinder.org/v2/gh/second/place/HEAD") == len(LESSONS) + 1
    assert readme.count("badge_logo") == 1
    assert "first/place" not in readme


def test_enable_binder_links_rejects_an_invalid_url(tmp_path):
    with pytest.raises(ValueError, match="REPOSITORY is ''"):
        binder_links.enable_binder_links("", tmp_path)
