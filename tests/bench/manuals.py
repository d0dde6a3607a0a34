"""Debian's manuals behind nginx, and crawlers that are timed on them by nginx's own log."""

import contextlib
import dataclasses
import pathlib
import shutil
import subprocess
import time
from collections.abc import Iterator

from harness import BLOOMFRONT, Command, free_port, installed, server, timed

DOCS = pathlib.Path("/usr/share/doc")
MANUALS = {
    "PostgreSQL": DOCS / "postgresql-doc-15/html",
    "Python": DOCS / "python3.11/html",
    "OpenJDK": DOCS / "openjdk-17-doc/api",
    "Rust": DOCS / "rust-doc/html",
}

NGINX_CONF = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 10000; }}
http {{
  include /etc/nginx/mime.types; sendfile on; tcp_nopush on; keepalive_requests 1000000;
  log_format brief '$status $request_uri'; access_log access.log brief;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{ listen 127.0.0.1:{port} {tls}; root {root}; log_not_found off; }}
}}
"""


@dataclasses.dataclass(frozen=True)
class Crawled:
    targets: list[str]  # Every request but for robots.txt.
    pages: int  # Distinct targets that were found.
    seconds: float
    memory: int

    @property
    def rate(self) -> float:
        return self.pages / self.seconds


@dataclasses.dataclass(frozen=True)
class Site:
    origin: str
    folder: pathlib.Path
    certificate: pathlib.Path | None

    @property
    def start(self) -> str:
        return f"{self.origin}/index.html"

    @property
    def output(self) -> pathlib.Path:
        return self.folder / "output"

    @property
    def trust(self) -> list[str]:
        return ["--fetch.ca-file", str(self.certificate)] if self.certificate else []

    def measure(self, command: Command, stdin: pathlib.Path | None = None) -> Crawled:
        log = self.folder / "access.log"
        log.write_text("")
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()
        # The wgets exit with 8 after a broken link.
        timing = timed(command, stdin=stdin, statuses=(0, 8))
        time.sleep(0.02)  # nginx logs a request after it has answered.
        lines = [line.split(" ", 1) for line in log.read_text().splitlines()
                 if not line.endswith(" /robots.txt")]
        return Crawled([target for _, target in lines],
                       len({target for status, target in lines if status == "200"}),
                       timing.seconds, timing.memory)

    def bloomfront(self, *more: str) -> Crawled:
        crawled = self.measure([BLOOMFRONT, "crawl", self.start, "--dir", self.output,
                                "--politeness.delay", "0", "--politeness.host-connections", "32",
                                *self.trust, *more])
        if len(set(crawled.targets)) != len(crawled.targets):
            raise RuntimeError(f"bloomfront fetched a page of {self.start} twice")
        return crawled

    def wget2(self) -> Crawled:
        trust = [f"--ca-certificate={self.certificate}"] if self.certificate else []
        return self.measure([
            *"wget2 -r -l 0 -q --no-span-hosts --max-redirect=0 --no-robots --no-proxy --no-hsts"
             " --no-hpkp --no-ocsp --no-cookies --no-xattr --no-tcp-fastopen --no-metalink -t 1"
             " --ignore-tags=img,link,script,object --max-threads=4 --delete-after".split(),
            *trust, "-P", self.output, self.start])

    def wget_with_warc(self) -> Crawled:
        return self.measure([
            *"wget -r -l 0 -q --max-redirect=0 -e robots=off --no-proxy --no-hsts -t 1"
             " --ignore-tags=img,link,script,object --delete-after".split(),
            f"--warc-file={self.output}/pages", "-P", self.output, self.start])


@contextlib.contextmanager
def serving(root: pathlib.Path, scratch: pathlib.Path, https: bool = False) -> Iterator[Site]:
    port = free_port()
    folder = scratch / str(port)
    folder.mkdir(exist_ok=True)
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    if https:
        subprocess.run([*"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
                         " -subj /CN=127.0.0.1".split(),
                        "-addext", "subjectAltName=IP:127.0.0.1,DNS:*.site.localhost",
                        "-out", str(certificate), "-keyout", str(key)],
                       check=True, capture_output=True)
    tls = f"ssl; ssl_certificate {certificate}; ssl_certificate_key {key}" if https else ""
    (folder / "nginx.conf").write_text(NGINX_CONF.format(port=port, tls=tls, root=root))
    nginx = installed("nginx") or "nginx"
    with server([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port):
        yield Site(f"{'https' if https else 'http'}://127.0.0.1:{port}", folder,
                   certificate if https else None)
