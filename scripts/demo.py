"""Serves a small site on loopback and crawls it with the bloomfront program that it is given."""

import http.server
import pathlib
import subprocess
import sys
import tempfile
import threading

PAGES = 200
ROBOTS = "User-agent: *\nDisallow: /private/\n"


def page(number: int) -> str:
    """Links to its children, and to pages that a crawler must see as repeats or leave alone."""
    children = [f"/page/{child}" for child in (2 * number, 2 * number + 1) if child <= PAGES]
    others = ["/", "#top", f"../page/./{max(number // 2, 1)}", "/private/notes", "/old"]
    links = "".join(f'<li><a href="{link}">{link}</a>' for link in children + others)
    return f"<!doctype html><title>Page {number}</title><ul>{links}</ul>"


SITE = {f"/page/{number}": page(number) for number in range(1, PAGES + 1)} | {"/": page(1)}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path == "/robots.txt":
            self.answer(200, {"Content-Type": "text/plain"}, ROBOTS)
        elif self.path == "/old":
            self.answer(301, {"Location": "/page/2"})
        elif self.path in SITE:
            self.answer(200, {"Content-Type": "text/html"}, SITE[self.path])
        else:
            self.answer(404, {})

    def answer(self, status: int, headers: dict[str, str], body: str = "") -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def main(program: str) -> int:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    directory = pathlib.Path(tempfile.mkdtemp(prefix="bloomfront-demo-"))
    arguments = ["crawl", f"http://127.0.0.1:{server.server_port}/", "--dir", str(directory),
                 "--workers", "2", "--politeness.delay", "5ms"]
    print("Serving a small site on loopback, and running\n  bloomfront", *arguments, end="\n\n",
          file=sys.stderr)
    status = subprocess.call([program, *arguments])
    if status == 0:
        print("\nFor a site of your own: scripts/run crawl URL. For more: scripts/run --help",
              file=sys.stderr)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(130)
