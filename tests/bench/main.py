"""Runs the suites and prints their rows as one Markdown table."""

import argparse
import dataclasses
import importlib
import json
import os
import pathlib
import re
import sys
import tempfile
import traceback

from harness import Bench, Row, note

SUITES = sorted(path.stem for path in pathlib.Path(__file__).parent.glob("suites/[a-z]*.py"))
HEADINGS = ["work", "ours", "peer", "theirs", "ratio", "target", "memory", "their memory"]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def megabytes(size: float | None) -> str:
    return "" if size is None else f"{figure(size / 1e6)} MB"


def cells(row: Row) -> list[str]:
    theirs = ratio = target = ""
    if row.peer is not None and row.ratio is not None:
        theirs, ratio = f"{figure(row.peer)} {row.unit}", f"{row.ratio:.2f}x"
        if row.target is not None:
            target = f"{row.target:.3g}x {'met' if row.ratio >= row.target else 'MISSED'}"
    elif row.peer_name:
        theirs = "missing"
    texts = [row.work, f"{figure(row.ours)} {row.unit}", row.peer_name, theirs, ratio, target,
             megabytes(row.memory), megabytes(row.peer_memory)]
    return [text.replace("|", "\\|") for text in texts]


def table(rows: list[Row]) -> str:
    lines = [HEADINGS, ["---"] * len(HEADINGS), *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--quick", action="store_true", help="use small inputs")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    arguments = parser.parse_args()
    for name in set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {name}; choose from {', '.join(SUITES)}")

    rows: list[Row] = []
    broken = []
    for name in arguments.suites or SUITES:
        with tempfile.TemporaryDirectory(prefix="bloomfront-bench-") as scratch:
            try:
                suite = importlib.import_module(f"suites.{name}")
                for row in suite.run(Bench(arguments.quick, pathlib.Path(scratch))):
                    note(f"{name}: {'  '.join(filter(None, cells(row)))}")
                    rows.append(row)
            except Exception:  # The other suites' figures are still worth having.
                traceback.print_exc()
                broken.append(name)

    if arguments.json:
        print(json.dumps([dataclasses.asdict(row) | {"ratio": row.ratio} for row in rows]))
    else:
        print(f"{table(rows)}\n\nOn {machine()}. A ratio above 1 is in bloomfront's favour.")
    if broken:
        note(f"These suites failed: {', '.join(broken)}")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
