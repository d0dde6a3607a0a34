"""A worker that follows <a href> and keeps no pages.

usage: example_worker.py DIR|ENDPOINT [WORKER.key FRONTIER.pub]
"""

import contextlib
import html.parser
import http.client
import sys
from typing import Any
from urllib.parse import urljoin, urlsplit

from bloomfront import Connection, Worker, connect, wire


class Page(html.parser.HTMLParser):
    def __init__(self, url: str, text: str):
        super().__init__()
        self.base, self.nofollow = url, False
        self.links: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: (value or "").strip() for name, value in attrs}
        with contextlib.suppress(KeyError, ValueError):
            if tag == "a":
                self.links.append(urljoin(self.base, values["href"]).replace("\n", ""))
            elif tag == "base":
                self.base = urljoin(self.base, values["href"])
            elif tag == "meta" and values["name"].lower() == "robots":
                self.nofollow |= "nofollow" in values["content"].lower()


def fetch(lease: Any, settings: Any) -> Any:
    url = lease.url.decode()
    headers = dict(header.split(b": ", 1) for header in lease.secret_headers)
    with contextlib.closing(http.client.HTTPConnection("")) as site:
        site.sock = connect(lease, settings)
        site.request("GET", "/" + url.split("/", 3)[3], headers={
            "Host": urlsplit(url).netloc.rpartition("@")[2],
            "User-Agent": settings.user_agent, **headers})
        answer = site.getresponse()
        limit = 512 * 1024 if lease.kind == wire.Lease.ROBOTS else settings.max_size
        body = answer.read(limit)
        if answer.length and len(body) < limit:
            raise ConnectionError("the body was cut short")

    kind = answer.headers.get_content_type()
    report = wire.Report(status=answer.status, type=kind.encode(), bytes=len(body))
    if (wait := answer.getheader("Retry-After", "")).isdecimal():
        report.retry_after_ms = min(int(wait), 10**9) * 1000
    if 300 <= answer.status < 400 and "Location" in answer.headers:
        report.location = urljoin(url, answer.headers["Location"]).encode("latin-1")
    elif lease.kind == wire.Lease.ROBOTS:
        report.robots_body = body
    elif answer.status == 200 and "html" in kind:
        page = Page(url, body.decode(errors="replace"))
        if page.nofollow and settings.obey_nofollow:
            report.content = wire.Report.NOFOLLOW
        else:
            report.content = wire.Report.HTML
            report.links = "".join(f"{link}\n" for link in page.links).encode()
    return report


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    with Connection(*sys.argv[1:]) as connection:
        Worker(connection, fetch).run()
