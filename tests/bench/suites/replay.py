"""dedup and replay, beside sort -u and a hash set of line hashes."""

import filecmp
import os
import pathlib
import shlex
import subprocess
from collections.abc import Iterator

from harness import BLOOMFRONT, Bench, Row, Timing, program, timed

NOWHERE = pathlib.Path(os.devnull)
SORT = "LC_ALL=C sort -u"


def make_log(bench: Bench, kind: str, lines: int) -> pathlib.Path:
    """Replaces the last log, so that only one takes up the disk."""
    path = bench.scratch / "log"
    with open(path, "wb") as log:
        subprocess.run([program("log_lines"), kind, str(lines)], stdout=log, check=True)
        os.fsync(log.fileno())
    return path


def shell(line: str, repeats: int = 3) -> Timing:
    return timed(["sh", "-c", line], stdout=NOWHERE, repeats=repeats)


def row(work: str, ours: Timing, peer_name: str, peer: Timing, target: float | None = None) -> Row:
    return Row(work, "s", ours.seconds, peer_name, peer.seconds, target, ours.memory, peer.memory)


def check_same_lines(bench: Bench, log: pathlib.Path) -> None:
    ours, peers = bench.scratch / "ours", bench.scratch / "peers"
    timed([BLOOMFRONT, "dedup", log], stdout=ours)
    timed([program("hash_set_dedup")], stdin=log, stdout=peers)
    same = filecmp.cmp(ours, peers, shallow=False)
    ours.unlink()
    peers.unlink()
    if not same:
        raise RuntimeError("dedup and the hash set print different lines")


def run(bench: Bench) -> Iterator[Row]:
    lines = bench.size(10_000_000, 500_000)
    ours = shlex.quote(str(BLOOMFRONT))
    hash_set = shlex.quote(str(program("hash_set_dedup")))
    path = make_log(bench, "list", lines)
    log = shlex.quote(str(path))
    check_same_lines(bench, path)

    sort = shell(f"{SORT} {log}", 1)
    dedup = shell(f"{ours} dedup {log}")
    replay = shell(f"{ours} replay {log}")
    yield row(f"dedup, {lines:,} lines", dedup, "sort -u", sort, 5)
    yield row("dedup --raw, the same lines", shell(f"{ours} dedup --raw {log}"),
              "hash set", shell(f"{hash_set} < {log}"), 2)
    yield row("replay, the same lines", replay, "sort -u", sort, 2)
    yield row("dedup from a pipe", shell(f"cat {log} | {ours} dedup"),
              "sort -u", shell(f"cat {log} | {SORT}", 1))
    subprocess.run(["gzip", "-1", path], check=True)
    yield row("dedup of gzip", shell(f"{ours} dedup {log}.gz"),
              "zcat | sort -u", shell(f"zcat {log}.gz | {SORT}", 1))
    path.with_suffix(".gz").unlink()

    for kind, name, count in (("long", "1 kB", lines // 20), ("unicode", "non-ASCII", lines // 5)):
        make_log(bench, kind, count)
        yield row(f"dedup, {count:,} {name} URLs", shell(f"{ours} dedup {log}"),
                  "sort -u", shell(f"{SORT} {log}", 1))
    for kind in ("csv", "jsonl", "access"):
        make_log(bench, kind, lines // 5)
        command = f"{ours} replay {log} --base https://example.org"
        sort = shell(f"{SORT} {log}", 1)
        yield row(f"replay, {lines // 5:,} lines of {kind}", shell(command), "sort -u", sort)
        if kind == "csv":
            yield row("the same, every URL expiring", shell(f"{command} --expiry.rule '1h .'"),
                      "sort -u", sort)

    make_log(bench, "list", 10 * lines)
    for name, before in (("dedup", dedup), ("replay", replay)):
        larger = shell(f"{ours} {name} {log}", 1)
        yield Row(f"{name}, {10 * lines:,} lines", "ns a line", larger.seconds * 1e8 / lines,
                  "itself on a tenth", before.seconds * 1e9 / lines, 1 / 1.5, larger.memory,
                  before.memory)
