#!/usr/bin/env python3
"""Measures what recording costs, beside the native run. Needs a GPU and `make all programs`.

    bench/overhead.py [--repeats N] [GROUP...]

The runs of a group are interleaved, and every figure is a median.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOLVER = "build/programs/solver"
TRAIN = ["python3", "examples/train.py"]
TRACE_ALONE = ["--never-measure", "regex:."]
PRINTED = {"loop": r"loop ([\d.]+) s", "half": r"second half ([\d.]+) s", "peak": r"peak (\d+) MB"}

Figures = dict[str, float]


def run_once(command: list[str]) -> Figures:
    """The wall time and peak memory, and what the program printed about itself."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{output}")
    figures = {"wall": time.perf_counter() - start, "memory": usage.ru_maxrss * 1024 / 1e6}
    for name, pattern in PRINTED.items():
        if found := re.search(pattern, output):
            figures[name] = float(found[1])
    return figures


class Bench:
    def __init__(self, repeats: int, folder: str) -> None:
        self.repeats = repeats
        self.recording = f"{folder}/bench.wg"

    def record(self, *arguments: str) -> list[str]:
        return ["build/warpgauge", "record", "-f", "-o", self.recording, *arguments]

    def medians(self, commands: dict[str, list[str]]) -> dict[str, Figures]:
        runs: dict[str, list[Figures]] = defaultdict(list)
        for _ in range(self.repeats):
            for name, command in commands.items():
                runs[name].append(run_once(command))
        result = {name: {key: statistics.median(run[key] for run in each) for key in each[0]}
                  for name, each in runs.items()}
        for name, figures in result.items():
            print(f"  {name:24}", "  ".join(f"{k} {v:.3f}" for k, v in figures.items()), flush=True)
        return result


def verdict(what: str, figure: float, unit: str, most: float) -> None:
    print(f"{what}: {figure:.3f}{unit} (target: at most {most}{unit}"
          f"{'' if figure <= most else '; MISSED'})", flush=True)


def solver(bench: Bench) -> None:
    ballast = ["env", "BALLAST_GB=60"]
    runs = bench.medians({
        "native": [SOLVER, "2000"],
        "default": bench.record(SOLVER, "2000"),
        "none": bench.record("--replay", "none", SOLVER, "2000"),
        "native, ballast": [*ballast, SOLVER, "2000"],
        "default, ballast": [*ballast, *bench.record(SOLVER, "2000")],
        "kernel, 1 step": bench.record("--replay", "kernel", SOLVER, "1"),
        "kernel, 6 steps": bench.record("--replay", "kernel", SOLVER, "6"),
    })
    wall = {name: figures["wall"] for name, figures in runs.items()}
    added = wall["default"] - wall["native"]
    verdict("solver 2000, added", added, " s", 2.5)
    verdict("with --replay none", wall["none"] - wall["native"], " s", 1)
    verdict("with 60 GB in use", wall["default, ballast"] - wall["native, ballast"], " s",
            round(added, 3))
    step = (wall["kernel, 6 steps"] - wall["kernel, 1 step"]) / 5
    replayed = wall["kernel, 1 step"] + 1999 * step
    print(f"replaying every launch, scaled from 1 and 6 steps: {replayed:.0f} s, "
          f"{replayed / wall['default']:.0f} times the default (target: at least 250)")


def steps(bench: Bench, *variant: str) -> None:
    prefixes: dict[str, list[str]] = {
        "native": [], "trace alone": bench.record(*TRACE_ALONE), "default": bench.record()}
    runs = bench.medians({
        f"{name} {count}": [*prefix, SOLVER, count, *variant]
        for count in ("2000", "20000") for name, prefix in prefixes.items()
    })

    def further(name: str, clock: str) -> float:
        return runs[f"{name} 20000"][clock] - runs[f"{name} 2000"][clock]

    verdict("solver 2000, added", runs["default 2000"]["wall"] - runs["native 2000"]["wall"], " s",
            2.5)
    verdict("each further step", further("default", "wall") / further("native", "wall"), "x", 1.03)
    for name in "default", "trace alone":
        print(f"in the program's loop, without saving and the summary, {name}: "
              f"{further(name, 'loop') / further('native', 'loop'):.3f}x")


def train(bench: Bench) -> None:
    runs = bench.medians({
        "native": [*TRAIN, "200"],
        "trace alone": bench.record(*TRACE_ALONE, *TRAIN, "200"),
        "default": bench.record(*TRAIN, "200"),
    })
    verdict("train.py 200, added", runs["default"]["wall"] - runs["native"]["wall"], " s", 6)
    verdict("second half", runs["default"]["half"] / runs["native"]["half"], "x", 1.15)
    print(f"second half, trace alone: {runs['trace alone']['half'] / runs['native']['half']:.3f}x")


def million(bench: Bench) -> None:
    runs = bench.medians({
        "native": ["build/programs/launches"],
        "default": bench.record("build/programs/launches"),
        "report": ["build/warpgauge", "report", bench.recording],
    })
    verdict("a million launches, collector", runs["default"]["peak"] - runs["native"]["peak"],
            " MB", 300)
    verdict("report, time", runs["report"]["wall"], " s", 1)
    verdict("report, memory", runs["report"]["memory"], " MB", 200)


def instructions(bench: Bench) -> None:
    for command, most in ([SOLVER, "2000"], 2), ([*TRAIN, "100"], 20):
        runs = bench.medians({"default": bench.record(*command),
                              "instructions": bench.record("--instructions", *command)})
        verdict(f"--instructions on {' '.join(command)}, added",
                runs["instructions"]["wall"] - runs["default"]["wall"], " s", most)


GROUPS: dict[str, Callable[[Bench], None]] = {
    "solver": solver, "steps": steps, "graph": lambda bench: steps(bench, "graph"), "train": train,
    "million": million, "instructions": instructions,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    given = parser.parse_args()
    print(subprocess.check_output(["nvidia-smi", "--query-gpu=name,driver_version",
                                   "--format=csv,noheader"], text=True), end="")
    with tempfile.TemporaryDirectory() as scratch:
        for group in given.groups or GROUPS:
            print(f"\n{group}", flush=True)
            GROUPS[group](Bench(given.repeats, scratch))
