"""The six filters beside exact tables, and what the gate costs besides admission."""

import json
from collections.abc import Iterator
from typing import Any

from harness import Bench, Row, program, timed

PEERS = {"set": "absl::flat_hash_set", "map": "absl::flat_hash_map"}
COMPARISONS = {"bloom": "set", "scalable": "set", "counting": "map", "cuckoo": "map",
               "xor": "set", "bloomier": "map"}


def by_name(output: str) -> dict[str, Any]:
    return {result["name"]: result for result in map(json.loads, output.splitlines())}


def run(bench: Bench) -> Iterator[Row]:
    keys = bench.size(10_000_000, 1_000_000)
    results = by_name(timed([program("six_filters_bench"), keys]).output)
    for name, peer_name in COMPARISONS.items():
        ours, peer = results[name], results[peer_name]
        for operation in ("insert", "find", "remove"):
            if operation in ours:
                yield Row(f"{name} filter, {keys:,} keys: {operation}", "ns", ours[operation],
                          PEERS[peer_name], peer[operation], None, ours["bytes"], peer["bytes"])

    gate = timed([program("gate_bench"), keys, bench.scratch]).json()
    yield Row("gate: open, admit 10 URLs and close", "ms", gate["start"] * 1000)
    yield Row(f"gate of {keys:,} URLs: open from a snapshot", "ms", gate["load"] * 1000,
              "rebuild from the journal", gate["rebuild"] * 1000)
    yield Row("gate: longest step of a snapshot", "ms", gate["longest_step"] * 1000)
    yield Row("gate: match 100 expiry rules", "ns", gate["hundred_rules_ns"], "one rule",
              gate["one_rule_ns"])
