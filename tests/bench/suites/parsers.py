"""The URL parser and the link extractor, on text that is in memory."""

import json
import pathlib
from collections.abc import Iterator
from typing import Any

from harness import Bench, Row, note, program, timed

MANUALS = {
    "the OpenJDK manual": "/usr/share/doc/openjdk-17-doc/api",
    "the PostgreSQL manual": "/usr/share/doc/postgresql-doc-15/html",
    "the Python manual": "/usr/share/doc/python3.11-doc/html",
    "the Rust manual": "/usr/share/doc/rust-doc/html",
}


def measured(*arguments: str) -> list[Any]:
    output = timed([program("parser_bench"), *arguments]).output
    return [json.loads(line) for line in output.splitlines()]


def page_row(source: str, result: Any) -> Row:
    return Row(f"links from {source}", "MB/s", result["mb_s"], "gumbo", result["peer_mb_s"])


def run(bench: Bench) -> Iterator[Row]:
    for result in measured("urls"):
        yield Row(f"parse and key a URL: {result['work']}", "ns", result["ns"], "curl_url",
                  result["peer_ns"])
    for name, folder in list(MANUALS.items())[:bench.size(len(MANUALS), 1)]:
        if pathlib.Path(folder).exists():
            yield page_row(name, measured("pages", folder)[0])
        else:
            note(f"{folder} is missing")
    for result in measured("pages"):
        yield page_row(f"one page: {result['work']}", result)
