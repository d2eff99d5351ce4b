#!/usr/bin/env python3
"""Checks that only the chosen part of a run is recorded, and that the rest is left alone.

    tests/gpu/windows.py record FOLDER   on a GPU, after `make programs`
    tests/gpu/windows.py check FOLDER    anywhere
"""

from functools import partial

from checks import kernels, main, near, program, record, run_natively, same_output, value

CELLS = 256 * 256
STARTED = "--profile-from-start", "off"
# The options, and the launches that they choose.
CASES = {"started": (STARTED, {"halve<1>": 300, "halve<2>": 300}),
         "started-full": ((*STARTED, "--set", "full"), {"halve<1>": 300, "halve<2>": 300}),
         "first": (("-c", "500"), {"halve<0>": 250, "halve<2>": 250}),
         "both": ((*STARTED, "-c", "300"), {"halve<1>": 150, "halve<2>": 150})}


def record_case(name, folder):
    record(folder, name, program("windows"), *CASES[name][0])
    run_natively(folder, name, program("windows"))


def check_case(name, folder):
    yield same_output(folder, name)
    rows = kernels(folder / f"{name}.wg", ["flops_fp32"])
    launches = {kernel: row["launches"] for kernel, row in rows.items()}
    yield f"{name} has the launches {launches}", launches == CASES[name][1]
    for kernel, row in rows.items():
        yield near(f"FLOPs of {kernel} in {name}", value(row, "flops_fp32"),
                   2 * CELLS * row["launches"], 1e-9)


if __name__ == "__main__":
    main(__doc__, {name: (partial(record_case, name), partial(check_case, name)) for name in CASES})
