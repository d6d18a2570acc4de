"""Downloads, against a server of our own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from bayeselo import BayeseloError
from bayeselo.data import downloads

BODY, NAME = b"state,dem\n" * 500, "polls/example.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.faults:
            self.misbehave(self.server.faults.pop(0))
            return
        self.send_response(200)
        self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(self.server.body)

    def misbehave(self, fault):
        if fault == "busy":
            self.send_error(503)
        elif fault == "cut short":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(BODY[:100])
        else:
            assert fault == "hung up"

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.length, server.requests, server.faults = BODY, len(BODY), 0, []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    entry = {"url": f"http://127.0.0.1:{server.server_port}/file", "sha256": hashlib.sha256(BODY).hexdigest()}
    monkeypatch.setattr(downloads, "registry", lambda: pd.DataFrame(entry, [NAME]))
    monkeypatch.setenv("BAYESELO_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # pooch's pause between attempts
    yield server
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(server):
    assert downloads.fetch(NAME).read_bytes() == downloads.fetch(NAME).read_bytes() == BODY
    assert server.requests == 1


@pytest.mark.parametrize("fault", ["busy", "cut short", "hung up"])
def test_a_failed_download_is_tried_again(server, fault):
    server.faults = [fault, fault]
    assert downloads.fetch(NAME).read_bytes() == BODY
    assert server.requests == 3


@pytest.mark.parametrize("length", [len(BODY), 100])
def test_a_truncated_download_leaves_nothing_behind(server, tmp_path, length):
    server.body, server.length = BODY[:100], length
    with pytest.raises(BayeseloError, match="Could not download"):
        downloads.fetch(NAME)
    assert server.requests == 3
    assert not list((tmp_path / "polls").iterdir())


def test_without_a_network_the_error_says_what_to_put_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(BayeseloError, match=f"Get it from http://127.0.0.1.* save it as {tmp_path / NAME}"):
        downloads.fetch(NAME)


def test_a_changed_file_is_reported_and_left_alone(server, tmp_path):
    downloads.fetch(NAME).write_text("mine")
    with pytest.raises(BayeseloError, match="truncated or changed"):
        downloads.fetch(NAME)
    assert (tmp_path / NAME).read_text() == "mine"


def test_a_download_has_the_mode_of_any_new_file(server, tmp_path):
    (tmp_path / "plain").touch()
    assert downloads.fetch(NAME).stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_tilde_in_the_cache_directory_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BAYESELO_CACHE", "~/cache")
    assert downloads.user_cache() == tmp_path / "cache"
