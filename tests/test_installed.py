"""The package installed into a new virtual environment, outside this checkout."""

import os
import shutil
import subprocess
import sys

import lessons
import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads packages: set CI=1"),
]


@pytest.mark.parametrize("install_source", ["wheel", "git"])
def test_readme_example_and_copied_lessons_run(install_source, tmp_path):
    def run_command(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    python = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run_command(sys.executable, "-m", "venv", "venv")
    requirement = f"git+{lessons.ROOT.as_uri()}"
    if install_source == "wheel":
        run_command(python, "-m", "pip", "wheel", "--quiet", "--no-deps", lessons.ROOT)
        requirement = str(next(tmp_path.glob("*.whl")))
    run_command(python, "-m", "pip", "install", "--quiet", requirement)
    run_command(python, "-c", *lessons.find_python_blocks((lessons.ROOT / "README.md").read_text()))

    if install_source == "wheel":
        run_command(python, "-m", "pip", "install", "--quiet", f"{requirement}[notebook]")
        # These two read the data files that ship in the package.
        for name in ("09_noise_and_access.ipynb", "16_your_own_data.ipynb"):
            shutil.copy(lessons.ROOT / "notebooks" / name, tmp_path)
            run_command(python.with_name("jupyter-execute"), name)
