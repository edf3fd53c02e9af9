"""Times each feature beside its peer, on fresh random inputs, and prints one table. Linux only.

    python benchmarks/run.py [WORD ...]    only the rows whose work holds one of the words

Each row runs in a new process that is pinned to its cores. Inputs take up to 5 GB under TMPDIR.
"""

import json
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).parents[1] / "tests"))
for module in ("reading", "features", "models", "networks", "decoding", "studies"):
    import_module(f"cases.{module}")

HEADER = """\
| Work | Through | Input | Seconds | Growth | Peak MB | Peer | Its seconds | Its MB | Speed-up |
|---|---|---|--:|--:|--:|---|--:|--:|--:|"""


def measure_here(number, label):
    logging.disable(logging.WARNING)  # Libraries would print between the rows.
    case = harness.CASES[int(number)]
    with tempfile.TemporaryDirectory() as folder:
        contest = case.contest(case.sizes[label], Path(folder), secrets.randbits(30))
        print(json.dumps([harness.measure(contest), contest.remark()]))


def measure_apart(number, label):
    cores = sorted(os.sched_getaffinity(0))[-harness.CASES[number].cores :]
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    row = [sys.executable, __file__, "--row", str(number), label]
    quiet = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore"}
    costs, remark = json.loads(subprocess.check_output(pinned + row, env=quiet).splitlines()[-1])
    return [harness.Cost(*cost) for cost in costs], remark


def figure(value):
    """Three significant digits, never as a power of ten."""
    return f"{float(f'{value:.3g}'):,g}"


def rows_of(number, case):
    smaller, peer_name = None, case.peer
    for label in case.sizes:
        (ours, *peers), remark = measure_apart(number, label)
        growth = f"{ours.seconds / smaller.seconds:.1f}x" if smaller else ""
        cells = ["", ""] if smaller else [case.work, case.interface]
        cells += [label + remark, figure(ours.seconds), growth, f"{ours.megabytes:,.0f}"]
        for peer in peers:
            cells += [peer_name, figure(peer.seconds), f"{peer.megabytes:,.0f}"]
            cells += [f"{peer.seconds / ours.seconds:,.1f}x"]
            peer_name = ""
        yield f"| {' | '.join(cells + [''] * (10 - len(cells)))} |"
        smaller = ours


def main(words):
    print(HEADER, flush=True)
    for number, case in enumerate(harness.CASES):
        if not words or any(word.lower() in case.work.lower() for word in words):
            for row in rows_of(number, case):
                print(row, flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--row"]:
        measure_here(*sys.argv[2:])
    else:
        main(sys.argv[1:])
