"""Try truncated and bit-flipped copies of every kind of input, under a cap on memory and time.

Usage: python -m benchmarks.damage [--count 150] [--seed 0] [--keep DIR]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.damage import make_originals, try_copies

FINE = ("result", "clear error")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=150, help="copies of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the copies in")
    options = parser.parse_args()
    faults = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        video, originals = make_originals(folder)
        for kind, files in originals.items():
            outcomes = try_copies(kind, files, video, folder, options.count, options.seed)
            tally = Counter(outcome if outcome in FINE else "fault" for outcome in outcomes.values())
            print(f"{kind:<11}", *(f"{name} {tally[name]:<4}" for name in (*FINE, "fault")), flush=True)
            faults |= {path.name: outcome for path, outcome in outcomes.items() if outcome not in FINE}
    for name, fault in faults.items():
        print(f"{name}: {fault}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
