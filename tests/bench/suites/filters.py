"""The six filters beside exact tables, and the gate at its extremes."""

import json
from collections.abc import Iterator
from typing import Any

from harness import Bench, Row, note, program, timed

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
    yield Row("gate: admit, default chain at its longest", "ns", gate["default_longest_ns"],
              "one stage", gate["one_stage_ns"])
    yield Row("gate: admit, 32 stages", "ns", gate["longest_ns"], "one stage", gate["one_stage_ns"])

    live = bench.size(1_000_000, 30_000)
    for name, result in by_name(timed([program("gate_turnover_bench"), live, 100]).output).items():
        note(f"filters: {result}")
        if result["forgotten"] or result["final_bytes"] > result["grown_bytes"]:
            raise RuntimeError(f"the {name} filter forgot a URL or grew under a steady load")
        yield Row(f"gate: admit and expire, {name} filter, 100 turnovers of {live:,} URLs", "ns",
                  result["ns"], memory=result["final_bytes"])
