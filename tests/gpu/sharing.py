#!/usr/bin/env python3
"""Checks recordings that are made while another process keeps the GPU busy.

    tests/gpu/sharing.py record FOLDER   on a GPU, after `make programs`
    tests/gpu/sharing.py check FOLDER    anywhere
"""

import subprocess
import time
from functools import partial

from checks import ROOT, WARPGAUGE, kernels, main, near, program, record, report, value

METRICS = "bytes_dram", "bytes_l2"
# Kernels that are far shorter than a turn, and far longer.
CASES = {"solver": (program("solver", 400), []),
         "chosen": (program("solver", 400), ["--metrics", ",".join([*METRICS, "bytes_l1"])]),
         "streamed": (program("solver", 400), ["--metrics", ",".join(METRICS)]),
         "matmul": (program("matmul"), ["-k", "tiled"])}


def record_case(name, folder):
    command, options = CASES[name]
    record(folder, f"{name}-alone", command, *options)
    with subprocess.Popen(program("solver", 10**6), cwd=ROOT) as neighbour:
        time.sleep(1)
        record(folder, f"{name}-shared", command, *options)
        neighbour.terminate()


def check_case(name, folder):
    paths = folder / f"{name}-alone.wg", folder / f"{name}-shared.wg"
    for path, is_shared in zip(paths, (False, True)):
        result = report(path, ["time"], "--top", "1")
        # Streamed samples are seldom interrupted, so only the times may show the neighbour.
        if name != "streamed":
            yield f"{path.name} {'has a' if is_shared else 'has no'} notice", (
                ("took turns" in str(result["summary"]["notices"])) == is_shared)
        note = result["rows"][0]["metrics"]["time"].get("note") or ""
        yield f"{path.name} has the note {note!r}", ("another process" in note) == is_shared
    text = subprocess.check_output([WARPGAUGE, "report", paths[1]], text=True)
    yield f"{name} blames neither the CPU nor a roof", (
        "The CPU" not in text and "is limited by" not in text)
    alone, shared = (kernels(path, METRICS) for path in paths)
    for kernel, row in alone.items():
        for metric in METRICS if row["share"] > 0.04 else ():
            # The neighbour empties the caches, and each change of turns saves the SMs' state.
            yield near(f"{metric} of {kernel} in {name}", value(shared[kernel], metric),
                       value(row, metric), 0.25 if name == "matmul" else 0.1)


if __name__ == "__main__":
    main(__doc__, {name: (partial(record_case, name), partial(check_case, name)) for name in CASES})
