"""What a command costs before it does any work."""

from collections.abc import Iterator

from harness import BLOOMFRONT, Bench, Row, timed


def run(bench: Bench) -> Iterator[Row]:
    lines = bench.scratch / "urls.txt"
    lines.write_text("".join(f"https://example.org/{number % 7}\n" for number in range(10)))
    repeats = bench.size(100, 20)
    ours = timed([BLOOMFRONT, "dedup", lines], repeats=repeats)
    peer = timed(["sort", "-u", lines], env={"LC_ALL": "C"}, repeats=repeats)
    yield Row("dedup of 10 lines, start to exit", "ms", ours.seconds * 1000, "sort -u",
              peer.seconds * 1000, memory=ours.memory, peer_memory=peer.memory)
