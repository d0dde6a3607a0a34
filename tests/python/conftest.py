import contextlib
import functools
import http.server
import os
import pathlib
import subprocess
import threading

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("BLOOMFRONT_BUILD", ROOT / "build"))
BLOOMFRONT = BUILD / "bin" / "bloomfront"
EXAMPLE = ROOT / "frontier/protocol/python/examples/example_worker.py"
PAGES = 30


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def start():
    """Starts processes that end with the test."""
    with contextlib.ExitStack() as processes:
        def start_process(*command):
            process = processes.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            processes.callback(process.kill)
            return process
        yield start_process


@pytest.fixture
def site(tmp_path):
    """The URL of the first of PAGES pages, each of which links to the next two."""
    folder = tmp_path / "site"
    folder.mkdir()
    for page in range(PAGES):
        links = (f'<a href="{(page + step) % PAGES}.html#top">on</a>' for step in (1, 2))
        (folder / f"{page}.html").write_text("".join(links))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/0.html"
        server.shutdown()
