#!/usr/bin/env python3
"""Measures what recording costs, beside the native run. Needs a GPU and `make all programs`.

    bench/overhead.py [--repeats N] [--keep FOLDER] [GROUP...]

The runs of a group are interleaved, and every figure is a median. $REPLAYING_WARPGAUGE may name
warpgauge 0.1.0, whose `--replay kernel` is CUPTI's own replay of each launch, as a baseline.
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
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WARPGAUGE = "build/warpgauge"
SOLVER = "build/programs/solver"
TRAIN = ["python3", "examples/train.py"]
MODELS = ["python3", "examples/models.py"]
PRINTED = {"loop": r"loop ([\d.]+) s", "peak": r"peak (\d+) MB"}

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
    if found := re.search(r"(digest|checksum) \w+", output):
        print(f"    {found[0]} in {figures['wall']:.2f} s:", *command[-2:],
              "recorded" if "record" in command else "natively", flush=True)
    for name, pattern in PRINTED.items():
        if found := re.search(pattern, output):
            figures[name] = float(found[1])
    return figures


class Bench:
    def __init__(self, repeats: int, folder: str) -> None:
        self.repeats = repeats
        self.folder = folder

    def recording(self, *arguments: str) -> str:
        return f"{self.folder}/{'-'.join(Path(word).name for word in arguments[-2:])}.wg"

    def record(self, *arguments: str) -> list[str]:
        return [WARPGAUGE, "record", "-f", "-o", self.recording(*arguments), *arguments]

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


def replaying_every_launch(bench: Bench, warpgauge: str, *options: str) -> float:
    """Seconds for `solver 2000`, scaled from 1 and 11 steps."""
    command = [warpgauge, *bench.record("--replay", "kernel", *options, SOLVER)[1:]]
    runs = bench.medians({f"{steps} steps replayed": [*command, steps] for steps in ("1", "11")})
    short, long = (figures["wall"] for figures in runs.values())
    return short + 1999 * (long - short) / 10


def solver(bench: Bench) -> None:
    ballast = ["env", "BALLAST_GB=60"]
    runs = bench.medians({
        "native": [SOLVER, "2000"],
        "default": bench.record(SOLVER, "2000"),
        "native, ballast": [*ballast, SOLVER, "2000"],
        "default, ballast": [*ballast, *bench.record(SOLVER, "2000")],
    })
    wall = {name: figures["wall"] for name, figures in runs.items()}
    verdict("solver 2000, added", wall["default"] - wall["native"], " s", 1)
    verdict("with 60 GB in use", wall["default, ballast"] - wall["native, ballast"], " s", 1)


def replay(bench: Bench) -> None:
    default = bench.medians({"default": bench.record(SOLVER, "2000")})["default"]["wall"]
    print(f"--replay kernel: {replaying_every_launch(bench, WARPGAUGE):.0f} s")
    if baseline := os.environ.get("REPLAYING_WARPGAUGE"):
        replayed = replaying_every_launch(bench, baseline)
        print(f"CUPTI's replay of every launch: {replayed:.0f} s, {replayed / default:.0f} "
              f"times the default (target: at least 300)")


def every_launch(bench: Bench) -> None:
    added = []
    for count in "2000", "10000":
        runs = bench.medians({"native": [SOLVER, count],
                              "every launch": bench.record("--every-launch", SOLVER, count)})
        added.append(runs["every launch"]["wall"] - runs["native"]["wall"])
    verdict("--every-launch, added to each of 50,001", added[1] / 50.001, " ms", 0.15)
    verdict("to each further launch", (added[1] - added[0]) / 40, " ms", 0.15)


def short_and_long(bench: Bench, short: list[str], long: list[str], most_added: float) -> None:
    runs = bench.medians({"native": short, "default": bench.record(*short),
                          "native, long": long, "default, long": bench.record(*long)})

    def further(clock: str) -> float:
        return ((runs["default, long"][clock] - runs["default"][clock]) /
                (runs["native, long"][clock] - runs["native"][clock]))

    verdict(f"{' '.join(short)}, added", runs["default"]["wall"] - runs["native"]["wall"], " s",
            most_added)
    verdict("each further step", further("wall"), "x", 1.03)
    print(f"in the program's loop, without saving and the summary: {further('loop'):.3f}x")


def steps(bench: Bench, *variant: str) -> None:
    short_and_long(bench, [SOLVER, "2000", *variant], [SOLVER, "20000", *variant], 1)


def resnet_steps(bench: Bench) -> None:
    short_and_long(bench, [*MODELS, "resnet", "1"], [*MODELS, "resnet", "5"], 3)


def model(bench: Bench, name: str) -> None:
    runs = bench.medians({"native": [*MODELS, name], "default": bench.record(*MODELS, name)})
    verdict(f"{name}, added", runs["default"]["wall"] - runs["native"]["wall"], " s", 3)


def million(bench: Bench) -> None:
    runs = bench.medians({
        "native": ["build/programs/launches"],
        "default": bench.record("build/programs/launches"),
        "report": [WARPGAUGE, "report", bench.recording("launches")],
    })
    verdict("a million launches, collector", runs["default"]["peak"] - runs["native"]["peak"],
            " MB", 300)
    verdict("report, time", runs["report"]["wall"], " s", 1)
    verdict("report, memory", runs["report"]["memory"], " MB", 200)


def paused(bench: Bench) -> None:
    """What launches cost once -c is used up."""
    short, long = (["build/programs/launches", count] for count in ("100000", "1100000"))
    runs = bench.medians({"native": short, "-c 100": bench.record("-c", "100", *short),
                          "native, long": long, "-c 100, long": bench.record("-c", "100", *long)})
    for name in "native", "-c 100":
        print(f"{name}: {runs[f'{name}, long']['loop'] - runs[name]['loop']:.2f} us a launch")


def instructions(bench: Bench) -> None:
    for command, most in ([SOLVER, "2000"], 2), ([*TRAIN, "100"], 20):
        runs = bench.medians({"default": bench.record(*command),
                              "instructions": bench.record("--instructions", *command)})
        verdict(f"--instructions on {' '.join(command)}, added",
                runs["instructions"]["wall"] - runs["default"]["wall"], " s", most)


def full(bench: Bench) -> None:
    for command, most in ([SOLVER, "2000"], 4), ([*MODELS, "resnet"], 15):
        runs = bench.medians({"native": command, "full": bench.record("--set", "full", *command)})
        verdict(f"--set full on {' '.join(command)}, added",
                runs["full"]["wall"] - runs["native"]["wall"], " s", most)
    replayed = replaying_every_launch(bench, WARPGAUGE, "--set", "full")
    print(f"solver 2000 with --set full --replay kernel: {replayed:.0f} s")


GROUPS: dict[str, Callable[[Bench], None]] = {
    "solver": solver, "replay": replay, "steps": steps,
    "graph": lambda bench: steps(bench, "graph"), "every-launch": every_launch,
    **{name: partial(model, name=name)
       for name in ("resnet", "lengths", "generate", "vision", "forward")},
    "resnet-steps": resnet_steps,
    "million": million, "paused": paused, "instructions": instructions, "full": full,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", metavar="FOLDER", help="where to leave the last recordings")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    given = parser.parse_args()
    print(subprocess.check_output(["nvidia-smi", "--query-gpu=name,driver_version",
                                   "--format=csv,noheader"], text=True), end="")
    with tempfile.TemporaryDirectory() as scratch:
        for group in given.groups or GROUPS:
            print(f"\n{group}", flush=True)
            GROUPS[group](Bench(given.repeats, given.keep or scratch))
