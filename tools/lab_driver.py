"""Start a JupyterLab server on this computer, and use a lesson in Chromium as a student does."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from playwright.sync_api import Page, expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
JUPYTER_LAB = [sys.executable, "-m", "jupyterlab"]
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"  # no test goes online
STARTUP_TIMEOUT = 60  # seconds
PAGE_TIMEOUT = 60_000  # milliseconds
LESSON_TIMEOUT = 600_000  # milliseconds; it covers the longest lesson on a slow, shared core
SETTINGS = {
    "notebook-extension:tracker": {"windowingMode": "none"},  # render cells that are off screen
    "apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}
SHUTDOWN_TIMEOUT = 30  # seconds; a server can hang while it shuts its kernel down
PROGRESS_BAR = re.compile("training:|sampling:")  # it goes to stderr too
ERROR_OUTPUT = "[data-mime-type='application/vnd.jupyter.stderr']"


@dataclass(frozen=True)
class Server:
    """A running Jupyter server. `url` ends in a slash."""

    url: str
    token: str


@contextmanager
def start_server(
    command: Sequence[str], directory: Path, environment: Mapping[str, str] = os.environ
) -> Iterator[Server]:
    """Run a command that starts JupyterLab, without the user's own settings."""
    with TemporaryDirectory() as state_directory:
        token = secrets.token_hex()
        names = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR"]
        names += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
        overrides = {name: str(Path(state_directory, name)) for name in names}
        options = ["--no-browser", "--ip=127.0.0.1", "--ServerApp.allow_root=True"]
        options += ["--LabApp.extension_manager=readonly"]
        environment = {**environment, **overrides, "JUPYTER_TOKEN": token}
        with subprocess.Popen([*command, *options], cwd=directory, env=environment) as process:
            try:
                yield Server(_wait_for_url(process, Path(overrides["JUPYTER_RUNTIME_DIR"])), token)
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SHUTDOWN_TIMEOUT)
                process.kill()


def _wait_for_url(process: subprocess.Popen[bytes], runtime_directory: Path) -> str:
    deadline = time.monotonic() + STARTUP_TIMEOUT
    while process.poll() is None and time.monotonic() < deadline:
        # The server writes this file before it listens.
        for path in runtime_directory.glob("jpserver-*.json"):
            with suppress(OSError, json.JSONDecodeError):
                info = json.loads(path.read_text())
                socket.create_connection(("127.0.0.1", info["port"])).close()
                return str(info["url"])
        time.sleep(0.1)
    raise RuntimeError(f"{process.args!r} started no server within {STARTUP_TIMEOUT} s.")


@contextmanager
def open_notebook(server: Server, path: str) -> Iterator[Page]:
    """The page of a notebook whose kernel is ready. `path` is relative to the server's root."""
    if CHROMIUM is None:
        raise RuntimeError("Neither Chromium nor Chrome is on the PATH. Install one of them.")
    expect.set_options(timeout=PAGE_TIMEOUT)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY]).new_page()
        page.set_default_timeout(PAGE_TIMEOUT)
        for plugin, values in SETTINGS.items():
            page.request.put(
                f"{server.url}lab/api/settings/@jupyterlab/{plugin}?token={server.token}",
                data={"raw": json.dumps(values)},
                fail_on_status_code=True,
            )
        page.goto(f"{server.url}lab/tree/{path}?token={server.token}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        yield page


def run_all_cells(page: Page) -> None:
    """Clear the saved outputs and run the lesson. Raise an AssertionError if a cell fails."""
    last_output = page.locator(".jp-CodeCell").last.locator(".jp-OutputArea-child")
    # A progress bar goes to stderr too, and is empty at first.
    errors = page.locator(ERROR_OUTPUT).filter(
        has_text=re.compile(r"\S"), has_not_text=PROGRESS_BAR
    )
    _click_menu_item(page, "Edit", "Clear Outputs of All Cells")
    expect(last_output).to_have_count(0)
    _click_menu_item(page, "Run", "Run All Cells")
    expect(last_output.or_(errors).first).to_be_attached(timeout=LESSON_TIMEOUT)
    assert not errors.count(), "\n".join(errors.all_inner_texts())


def move_slider(page: Page) -> None:
    """Drag the widget's first slider to its left end, and wait for a different figure."""
    figure = page.locator("img.widget-image")
    previous_image, previous_url = figure.screenshot(), figure.get_attribute("src")
    track = page.locator(".noUi-base").first
    page.locator(".noUi-handle").first.drag_to(track, target_position={"x": 1, "y": 1})
    if (run_button := page.locator("button.widget-button", has_text="Run")).count():
        run_button.click()
    expect(figure).not_to_have_attribute("src", previous_url or "")
    assert figure.screenshot() != previous_image, "the widget's figure did not change"


def _click_menu_item(page: Page, menu: str, item: str) -> None:
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()
