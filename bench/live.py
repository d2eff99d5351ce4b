#!/usr/bin/env python3
"""What recording a running program costs, and whether it lasts. Needs `make`, a GPU and PyTorch.

    bench/live.py origins [ROUNDS=5]    a small model that is bound by its host, with and without
    bench/live.py standby [PAIRS=20]    a loop that is bound by its host: natively, standing by,
                                        and after a capture
    bench/live.py captures [COUNT=50]   captures of a decoding server under load
    bench/live.py blocks [COUNT=50]     `with warpgauge.record()` around its requests
    bench/live.py measure [COUNT=5]     `warpgauge.measure` of a 4096-cubed bf16 product

$KEEP_AS names a file for the last recording.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COMMAND = str(ROOT / "build" / "warpgauge")
sys.path.insert(0, str(ROOT / "build" / "python"))

import warpgauge  # noqa: E402

FIGURES = "time", "bytes_dram", "flops_tensor"


class Program:
    def __init__(self, kind: str, standby: bool) -> None:
        self.process = subprocess.Popen(
            [*([COMMAND, "record", "--standby", "--"] if standby else []), sys.executable,
             ROOT / "bench" / "live_model.py", kind],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self) -> Any:
        assert self.process.stdin and self.process.stdout
        print(file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def pace(self) -> str:
        before = self.ask()["requests"]
        time.sleep(1)
        return f"{self.ask()['requests'] - before} requests a second"

    def start_capture(self, path: Path) -> subprocess.Popen[bytes]:
        return subprocess.Popen([COMMAND, "capture", str(self.process.pid), "--for", "1s", "-f",
                                 "-o", path, "--log-file", path.with_suffix(".log")])

    def end(self) -> None:
        self.process.communicate()
        assert self.process.returncode == 0, self.process.returncode


def whole(path: Path) -> warpgauge.Profile:
    run = warpgauge.open(path)
    assert "ended early" not in str(run.report()["summary"]["notices"])
    return run


def compare(groups: list[list[Program]]) -> str:
    """The first group's time over the second's. Their processes take turns on one processor. Each
    one's time is the first percentile of its batches, since other load only ever adds to them."""
    programs = [each for pair in zip(*groups) for each in pair]
    for each in programs:
        each.ask()  # so that it has started
    for each in programs:
        os.sched_setaffinity(each.process.pid, {max(os.sched_getaffinity(0))})
    rounds = [{each: each.ask() for each in programs} for _ in range(50)]
    times = [[statistics.quantiles((batch for asked in rounds for batch in asked[each]), n=100)[0]
              for each in group] for group in groups]
    print("us an operator:",
          " against ".join(" ".join(f"{each:.2f}" for each in group) for group in times))
    first, second = (statistics.fmean(group) for group in times)
    error = sum(statistics.variance(group) / len(group) for group in times) ** 0.5
    return f"{first / second:.4f}x, with a standard error of {error / second:.4f}"


def standby(pairs: int, path: Path) -> None:
    """Processes differ by a few per cent among themselves, so it takes many to see less."""
    started = [[Program("loop", waiting) for waiting in (True, False)] for _ in range(pairs)]
    groups = [list(group) for group in zip(*started)]
    print("standing by:", compare(groups))
    for program in groups[0]:
        os.sched_setaffinity(program.process.pid, os.sched_getaffinity(0))
        for _ in range(1 if program is not groups[0][0] else 4):
            capture = program.start_capture(path)
            while capture.poll() is None:
                program.ask()
            assert capture.returncode == 0
            whole(path)
    print("after a capture:", compare(groups))
    for program in *groups[0], *groups[1]:
        program.end()


def origins(rounds: int, _: Path) -> None:
    """In one process, so that only the recording differs. No counters are read."""
    from live_model import small_model, time_steps
    ways: dict[str, Callable[[], AbstractContextManager[Any]]] = {
        "native": nullcontext,
        "origins off": lambda: warpgauge.record(metrics="time", origins=False),
        "origins on": lambda: warpgauge.record(metrics="time")}
    for name, step in small_model().items():
        times = defaultdict(list)
        for way, recording in rounds * list(ways.items()):
            with recording():
                times[way].append(time_steps(step))
        for way, pairs in times.items():
            wall, events = map(statistics.median, zip(*pairs))
            print(f"{name}, {way}: a step takes {wall:.0f} us, and by CUDA events {events:.0f} us")


def figures(run: warpgauge.Profile) -> str:
    """For one launch: of the graph, and of the costliest kernel that has FLOPs."""
    rows = run.rows(metrics=FIGURES)
    graphs = [row for row in rows if row["kernel"].startswith("CUDA graph")]
    products = [row for row in rows if row["metrics"]["flops_tensor"]["value"]]
    return "; ".join(row["kernel"][:20] + "".join(
        f" {name} {value / row['launches']:.4g}" for name in FIGURES
        if (value := row["metrics"][name]["value"]) is not None)
        for row in graphs[:1] + products[:1])


def show(number: int, count: int, start: float, run: warpgauge.Profile, state: Any) -> None:
    if number in (1, 2, count) or number % 10 == 0:
        print(f"{number:3} {time.perf_counter() - start:.2f} s, outputs {state['outputs']}, "
              f"host {state['host']:.0f} MB, GPU {state['gpu']:.0f} MB;", figures(run), flush=True)


def captures(count: int, path: Path) -> None:
    server = Program("server", standby=True)
    print("before:", server.ask(), server.pace())
    for number in range(1, count + 1):
        start = time.perf_counter()
        assert server.start_capture(path).wait() == 0
        state = server.ask()
        assert state["alive"] and state["outputs"] == 1, state
        show(number, count, start, whole(path), state)
    print("after:", server.pace())
    server.end()


def blocks(count: int, path: Path) -> None:
    from live_model import Decoder, memory
    decoder = Decoder()
    outputs = {decoder.request()}
    print("before:", memory())
    for number in range(1, count + 1):
        start = time.perf_counter()
        with warpgauge.record(path, overwrite=True) as run:
            outputs.update(decoder.request() for _ in range(30))
        assert len(outputs) == 1
        show(number, count, start, run, {"outputs": len(outputs), **memory()})


def measure(count: int, path: Path) -> None:
    import torch
    a = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
    (a @ a).sum().item()
    for _ in range(count):
        start = time.perf_counter()
        run = warpgauge.measure(lambda: a @ a, output=path, overwrite=True)
        seconds = time.perf_counter() - start
        (row,) = run.rows(by="run", metrics=FIGURES)
        print(f"{seconds:.2f} s", *(f"{name} {row['metrics'][name]['value']}" for name in FIGURES))


if __name__ == "__main__":
    bench, usual = {"standby": (standby, 20), "captures": (captures, 50), "blocks": (blocks, 50),
                    "measure": (measure, 5), "origins": (origins, 5)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as folder:
        bench(int(sys.argv[2]) if len(sys.argv) > 2 else usual,
              Path(os.environ.get("KEEP_AS") or Path(folder, "run.wg")))
