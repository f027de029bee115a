"""`layerwise data`, against a server of the test's own. Every fetch names it as the mirror."""

import hashlib
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from program import PROGRAM, refusal, run, run_json

CANCER = "breast-cancer-wisconsin.data"
MAT = b"MATLAB 5.0 MAT-file" + bytes(300_000)


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path.startswith("/moved"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        elif self.path.startswith(("/cut", "/stalled")):
            self.send_response(200)
            self.send_header("Content-Length", len(MAT))
            self.end_headers()
            self.wfile.write(MAT[:1000])
            self.server.sending.set()
            if self.path.startswith("/stalled"):
                self.rfile.read()
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("site").mkdir()
    handler = partial(Handler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as serving:
        serving.asked, serving.sending = [], threading.Event()
        serving.url = f"http://127.0.0.1:{serving.server_port}"
        threading.Thread(target=serving.serve_forever, args=(0.01,), daemon=True).start()
        yield serving
        serving.shutdown()


def fetching(server, *names, path=""):
    return "data", "fetch", *names, "--mirror", server.url + path


def cached():
    return sorted(path.name for path in Path("cache").rglob("*") if path.is_file())


def test_a_set_is_fetched_once_and_its_experiment_finds_it(server, shared):
    shutil.copy(shared / "data" / CANCER, "site")
    shutil.copy(shared / "data/binaryalphadigs.mat", "site")
    words = fetching(server, "Breast-Cancer", "alphadigits", path="/moved/")
    files = run_json(*words)["files"]
    assert [file["verified"] for file in files] == [True, True]
    assert Path(files[0]["path"]).read_bytes() == Path("site", CANCER).read_bytes()
    server.asked.clear()
    assert run(*words).stdout.count("already have") == 2
    assert server.asked == []
    present = [entry["name"] for entry in run_json("data", "list")["sets"] if entry["present"]]
    assert present == ["breast-cancer", "alphadigits"]

    Path("cache/layerwise/data/mnist").symlink_to(shared / "data/mnist")
    found = run_json("reproduce", "4.11", "--quick")["experiments"][0]["numbers"]
    copy = run_json("reproduce", "4.11", "--quick", "--data", shared / "data", "--out", "other")
    assert any("Alphadigits" in key for key in found)
    assert found == copy["experiments"][0]["numbers"]


def test_a_set_without_a_checksum_says_so(server):
    Path("site/qm7.mat").write_bytes(MAT)
    result = run_json(*fetching(server, "qm7"), "--data", "a b/c")
    assert not result["files"][0]["verified"]
    assert hashlib.sha256(MAT).hexdigest() in result["notes"][0]
    assert Path("a b/c/qm7.mat").read_bytes() == MAT


@pytest.mark.parametrize(
    ("name", "path", "message"),
    [
        ("breast-cancer", "", "SHA-256 begins"),
        ("alphadigits", "", "larger than the data set"),
        ("qm7", "", "another kind of file"),
        ("qm7b", "", "404"),
        ("qm7", "/cut", "curl: (18)"),
    ],
)
def test_a_bad_download_leaves_nothing(server, name, path, message):
    Path("site", CANCER).write_text("1,2,3\n")
    Path("site/binaryalphadigs.mat").write_bytes(MAT * 2)
    Path("site/qm7.mat").write_text("<html>This page has moved.</html>")
    assert message in refusal(*fetching(server, name, path=path))
    assert cached() == []


def test_an_interrupted_download_leaves_nothing(server):
    command = [PROGRAM, *fetching(server, "qm7", path="/stalled")]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert server.sending.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
    assert cached() == []


def test_a_file_of_the_users_is_never_replaced(server):
    Path("mine").mkdir()
    Path("mine", CANCER).write_text("my own rows")
    assert "left as it is" in refusal(*fetching(server, "breast-cancer"), "--data", "mine")
    assert Path("mine", CANCER).read_text() == "my own rows"
    assert server.asked == []


def test_bad_usage_is_refused_before_any_download(server):
    assert "no data set 'minst'" in refusal(*fetching(server, "qm7", "minst"), status=2)
    assert "http://" in refusal("data", "fetch", "qm7", "--mirror", "site", status=2)
    assert "curl" in refusal(*fetching(server, "qm7"), env={"PATH": "site"})
    assert server.asked == []
