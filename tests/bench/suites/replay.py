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
OURS = shlex.quote(str(BLOOMFRONT))
# The quickest way to give sort the URLs of each kind of log.
CUTS = {"csv": "cut -d, -f2", "jsonl": "cut -d'\"' -f6", "access": "cut -d' ' -f7"}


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


def other_ways_in(path: pathlib.Path, hash_set: str, sort: Timing) -> Iterator[Row]:
    log = shlex.quote(str(path))
    yield row("dedup --raw from a pipe", shell(f"cat {log} | {OURS} dedup --raw"),
              "hash set", shell(f"cat {log} | {hash_set}"))
    state = path.with_name("state")
    yield row("dedup --state, first run",
              timed([BLOOMFRONT, "dedup", "--state", state, path], stdout=NOWHERE), "sort -u", sort)
    again = timed(["sh", "-c", 'head "$1" | "$0" dedup --state "$2"', BLOOMFRONT, path, state],
                  repeats=3)
    yield Row("10 more lines with that state", "s", again.seconds, memory=again.memory)
    subprocess.run(["gzip", "-1", path], check=True)
    yield row("dedup of gzip", shell(f"{OURS} dedup {log}.gz"),
              "zcat | hash set", shell(f"zcat {log}.gz | {hash_set}", 1))
    path.with_suffix(".gz").unlink()


def other_logs(bench: Bench, lines: int) -> Iterator[Row]:
    for kind, name, count in (("long", "1 kB", lines // 4), ("unicode", "non-ASCII", lines)):
        log = shlex.quote(str(make_log(bench, kind, count)))
        yield row(f"dedup, {count:,} {name} URLs", shell(f"{OURS} dedup {log}"),
                  "sort -u", shell(f"{SORT} {log}", 2))
    for kind, cut in CUTS.items():
        log = shlex.quote(str(make_log(bench, kind, lines)))
        command = f"{OURS} replay {log} --base https://example.org"
        # On a pipe, sort would otherwise take a small buffer and merge files.
        sort = shell(f"{cut} {log} | {SORT} -S 2G", 2)
        yield row(f"replay, {lines:,} lines of {kind}", shell(command), "cut | sort -u", sort)
        if kind != "csv":
            continue
        yield row("the same, every URL expiring", shell(f"{command} --expiry.rule '1h .'", 2),
                  "cut | sort -u", sort)
        rules = " ".join(f"--expiry.rule '{number}m /(news|blog)/docs/{number}[0-9]*[.]html'"
                         for number in range(1, 101))
        yield row("the same, 100 expiry rules", shell(f"{command} {rules}", 2),
                  "cut | sort -u", sort)


def run(bench: Bench) -> Iterator[Row]:
    lines = bench.size(10_000_000, 500_000)
    hash_set = shlex.quote(str(program("hash_set_dedup")))
    path = make_log(bench, "list", lines)
    log = shlex.quote(str(path))
    check_same_lines(bench, path)

    sort = shell(f"{SORT} {log}", 2)
    dedup = shell(f"{OURS} dedup {log}")
    replay = shell(f"{OURS} replay {log}")
    yield row(f"dedup, {lines:,} lines", dedup, "sort -u", sort, 5)
    yield row("dedup --raw, the same lines", shell(f"{OURS} dedup --raw {log}"),
              "hash set", shell(f"{hash_set} < {log}"), 2)
    yield row("replay, the same lines", replay, "sort -u", sort, 2)
    yield from other_ways_in(path, hash_set, sort)
    yield from other_logs(bench, lines // 5)
    make_log(bench, "visitors", lines)
    yield row(f"dedup --raw, {lines:,} addresses, 3% new", shell(f"{OURS} dedup --raw {log}"),
              "hash set", shell(f"{hash_set} < {log}"))

    make_log(bench, "list", 10 * lines)
    for name, before in (("dedup", dedup), ("replay", replay)):
        larger = shell(f"{OURS} {name} {log}", 2)
        yield Row(f"{name}, {10 * lines:,} lines", "ns a line", larger.seconds * 1e8 / lines,
                  "itself on a tenth", before.seconds * 1e9 / lines, 1 / 1.5, larger.memory,
                  before.memory)
