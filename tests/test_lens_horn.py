"""Fetching lesson 15's files, from a local HTTP server and from a temporary directory."""

import hashlib
import logging
import threading
from contextlib import nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bknn_helpers.course import lens_horn


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    """A directory with a one-plane data set, under the original file name."""
    (tmp_path / "X-band Plane 00.txt").write_bytes(b"one plane")
    monkeypatch.setattr(lens_horn, "SHA256_BY_PLANE", [hashlib.sha256(b"one plane").hexdigest()])
    monkeypatch.setattr(lens_horn.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("BKNN_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path


@pytest.fixture
def server(data_directory, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=data_directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http_server:
        monkeypatch.setattr(lens_horn, "BASE_URL", f"http://127.0.0.1:{http_server.server_port}/")
        threading.Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        yield
        http_server.shutdown()


def test_download_is_cached(data_directory, server):
    lens_horn.fetch_files()
    (data_directory / "X-band Plane 00.txt").unlink()
    assert [path.read_bytes() for path in lens_horn.fetch_files()] == [b"one plane"]


@pytest.mark.parametrize(
    "corrupt_file", [lambda path: path.unlink(), lambda path: path.write_text("x")]
)
def test_failed_download_raises_with_instructions(data_directory, server, corrupt_file):
    corrupt_file(data_directory / "X-band Plane 00.txt")
    with pytest.raises(lens_horn.MissingDataError, match=r"download failed.*BKNN_DATA"):
        lens_horn.fetch_files()


def test_bknn_data_directory_is_verified_and_not_modified(data_directory, monkeypatch):
    monkeypatch.setenv("BKNN_DATA", str(data_directory))
    (path,) = lens_horn.fetch_files()
    path.write_text("edited")
    with pytest.raises(lens_horn.MissingDataError, match="expected SHA-256"):
        lens_horn.fetch_files()
    assert path.read_text() == "edited"


@pytest.mark.parametrize("download_fails", [False, True])
def test_download_is_silent_and_leaves_pooch_logging_unchanged(
    data_directory, server, monkeypatch, caplog, download_fails
):
    logger = lens_horn.pooch.get_logger()
    monkeypatch.setattr(logger, "level", logging.INFO)
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    if download_fails:
        (data_directory / "X-band Plane 00.txt").unlink()
    with pytest.raises(lens_horn.MissingDataError) if download_fails else nullcontext():
        lens_horn.fetch_files()
    assert (logger.level, logger.filters) == (logging.INFO, [])
    logger.info("after the download")
    assert caplog.messages == ["after the download"]
