"""What the GPU checks share. Each has a step that records, on a GPU, and one that checks, anywhere.

$WG_BUILD names the build folder. `make programs` leaves the CUDA programs in build/programs.
"""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPGAUGE = Path(os.environ.get("WG_BUILD", ROOT / "build")).resolve() / "warpgauge"


def program(name, *args):
    """A command line, relative to the root so that recordings hold no user's path."""
    if name.endswith(".py"):
        return ["python3", f"examples/{name}", *map(str, args)]
    return [f"build/programs/{name}", *map(str, args)]


def record(folder, name, command, *options):
    """Leaves NAME.wg, and the program's output in NAME.out."""
    folder.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    result = subprocess.run([WARPGAUGE, "record", "-f", "-o", folder / f"{name}.wg", *options, "--",
                             *command], cwd=ROOT, capture_output=True, text=True, check=False)
    (folder / f"{name}.out").write_text(result.stdout)
    print(f"{name}: status {result.returncode} after {time.monotonic() - start:.1f} s", flush=True)
    if result.returncode:
        print(result.stderr[:3000], flush=True)


def run_natively(folder, name, command):
    (folder / f"{name}.native").write_bytes(subprocess.check_output(command, cwd=ROOT))


def same_output(folder, name, native=None):
    output = (folder / f"{name}.out").read_text()
    return f"output of {name}", "checksum" in output and (
        output == (folder / f"{native or name}.native").read_text())


def report(path, metrics, *options):
    result = subprocess.run([WARPGAUGE, "report", path, "--format", "json", "--metrics",
                             ",".join(metrics), *options],
                            check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(result.stdout)


def kernels(path, metrics, *options):
    """Rows by the kernel's name without its parameters."""
    return {row["kernel"].split("(")[0]: row for row in report(path, metrics, *options)["rows"]}


def value(row, metric):
    return row["metrics"][metric]["value"]


def near(what, got, want, tolerance=0.0):
    """A check: what it is about, and whether it held."""
    held = got is not None and math.isclose(got, want, rel_tol=tolerance)
    return f"{what}: {got}, expected {want}", held


def conclude(checks, verbose=False):
    """Prints the outcome, and returns the exit status."""
    checks = list(checks)
    for what, held in checks:
        if verbose or not held:
            print("ok    " if held else "FAILED", what)
    failed = sum(not held for _, held in checks)
    print(f"{len(checks) - failed} of {len(checks)} checks held")
    return int(failed > 0 or not checks)


def main(usage, cases):
    """`cases` maps a name to its two steps, each a function of the folder."""
    if len(sys.argv) < 3 or sys.argv[1] not in ("record", "check"):
        sys.exit(usage)
    folder = Path(sys.argv[2]).resolve()
    chosen = [cases[name] for name in sys.argv[3:] or cases]
    if sys.argv[1] == "check":
        sys.exit(conclude((c for _, check in chosen for c in check(folder)), verbose=True))
    for make, _ in chosen:
        make(folder)
