"""Build the last commit as repo2docker would, with micromamba and without Docker, and check it.

The steps are those of the Dockerfile that `make binder-dockerfile` writes. The server's packages
come from repo2docker's specification, and not from its lock file, which a mirror may not serve.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from check_binder import check_server
from lab_driver import start_server

ROOT = Path(__file__).parent.parent
OMITTED_PACKAGE = "jupyter-offlinenotebook"  # only toolbar buttons, and missing from some mirrors


def build_image(directory: Path, mamba: str) -> tuple[Path, dict[str, str]]:
    """Build under `directory`, and return the clone and the image's environment variables."""
    clone, conda_directory = directory / "repository", directory / "conda"
    server_prefix = conda_directory / "envs" / "notebook"
    environment = os.environ | {
        "CONDA_DIR": str(conda_directory),
        "MAMBA_ROOT_PREFIX": str(conda_directory),
        "MAMBA_EXE": mamba,
        "NB_PYTHON_PREFIX": str(server_prefix),
        "KERNEL_PYTHON_PREFIX": str(server_prefix),
        "JUPYTER_DATA_DIR": str(directory / "jupyter"),  # hides the user's own kernels
        "PATH": os.pathsep.join([str(server_prefix / "bin"), os.environ["PATH"]]),
    }

    def run_step(*command: object) -> None:
        subprocess.run(list(map(str, command)), cwd=clone, env=environment, check=True)

    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    (python_version,) = re.findall(r"python=(\S+)", (clone / "binder/environment.yml").read_text())
    base = files("repo2docker.buildpacks.conda") / f"environment.py-{python_version}.yml"
    base_file = directory / "base.yml"
    base_file.write_text(re.sub(rf"- {OMITTED_PACKAGE}.*\n", "", base.read_text()))
    options = ["--yes", "--prefix", server_prefix, "--file"]
    run_step(mamba, "create", *options, base_file)
    run_step(mamba, "env", "update", *options, "binder/environment.yml")
    run_step("./binder/postBuild")
    return clone, environment


if __name__ == "__main__":
    if (micromamba := shutil.which("micromamba")) is None:
        sys.exit("micromamba is not on the PATH. Install it, and run this again.")
    with TemporaryDirectory() as build_directory:
        repository, variables = build_image(Path(build_directory), micromamba)
        with start_server(["jupyter", "lab"], repository, variables) as server:
            check_server(server)
