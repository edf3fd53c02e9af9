"""Times each feature beside its peer, on fresh random inputs, and prints one table. Linux only.

    python benchmarks/run.py [WORD ...]    only the rows whose work holds one of the words

Each row runs in a new process that is pinned to its cores. Sizes come in pairs, ten times apart.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
harness = import_module("harness")
for module in ("signal_cases", "model_cases", "workflow_cases"):
    import_module(module)


def run_row(number):
    work, peer, label, size, _, function = harness.CASES[number]
    with tempfile.TemporaryDirectory() as folder:
        ours, peak, theirs = harness.measure(function(size, Path(folder), secrets.randbits(30)))
    against = f"{peer} | {theirs:.3g} | {theirs / ours:.1f}x" if theirs else " | | "
    print(f"| {work} | {label} | {ours:.3g} | {peak:.0f} | {against} |")


def main(words):
    print("| Work | Input | Seconds | Peak MB | Peer | Its seconds | Speed-up |")
    print("|---|---|--:|--:|---|--:|--:|", flush=True)
    for number, (work, *_, cores, _) in enumerate(harness.CASES):
        if not words or any(word.lower() in work.lower() for word in words):
            pinned = ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))
            quiet = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore"}
            row = [sys.executable, __file__, "--row", str(number)]
            subprocess.run(["taskset", "--cpu-list", pinned, *row], env=quiet, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--row"]:
        run_row(int(sys.argv[2]))
    else:
        main(sys.argv[1:])
