"""The programs of live.py. Run as one, it answers each line of its input with a line of JSON.

usage: live_model.py loop|server
"""

import json
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

WIDTH, LAYERS, TOKENS = 4096, 4, 16
BATCH = 50


def memory() -> dict[str, float]:
    """In MB. That of the GPU is every process's."""
    free, total = torch.cuda.mem_get_info()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {"host": pages * 4096 / 1e6, "gpu": (total - free) / 1e6}


class Decoder:
    """Each request takes its prompt through the layers kernel by kernel, and its tokens by a graph.
    """

    def __init__(self) -> None:
        torch.manual_seed(0)
        self.weights = [self.random(WIDTH, WIDTH) for _ in range(LAYERS)]
        self.prompt = self.random(256, WIDTH)
        self.state = self.step(self.random(8, WIDTH))
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            self.state.copy_(self.step(self.state))

    @staticmethod
    def random(*shape: int) -> torch.Tensor:
        return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) * 0.02

    def step(self, x: torch.Tensor) -> torch.Tensor:
        for weight in self.weights:
            x = x + functional.gelu(functional.linear(functional.layer_norm(x, [WIDTH]), weight))
        return functional.layer_norm(x, [WIDTH])

    def request(self) -> int:
        self.state.copy_(self.step(self.prompt)[-8:])
        for _ in range(TOKENS):
            self.graph.replay()
        return int(self.state.view(torch.int16).long().sum())


def serve() -> None:
    decoder = Decoder()
    outputs = {decoder.request()}
    ending = threading.Event()

    requests = 0

    def load() -> None:
        nonlocal requests
        while not ending.is_set():
            outputs.add(decoder.request())
            requests += 1

    worker = threading.Thread(target=load)
    worker.start()
    for _ in sys.stdin:
        print(json.dumps({"outputs": len(outputs), "alive": worker.is_alive(),
                          "requests": requests, **memory()}), flush=True)
    ending.set()
    worker.join()


def small_model() -> dict[str, Callable[[], None]]:
    """Steps whose kernels are so short that the GPU waits."""
    model = nn.Sequential(*(layer for _ in range(8) for layer in (
        nn.Linear(256, 256), nn.GELU(), nn.LayerNorm(256)))).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.ones(8, 16, 256, device="cuda")

    def infer() -> None:
        with torch.no_grad():
            model(batch)

    def train() -> None:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return {"inference": infer, "training": train}


def time_steps(step: Callable[[], None], count: int = 100) -> tuple[float, float]:
    """The microseconds of one, by the host's clock and by CUDA events."""
    first, last = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(10):
        step()
    torch.cuda.synchronize()
    start = time.perf_counter()
    first.record()
    for _ in range(count):
        step()
    last.record()
    last.synchronize()
    return (time.perf_counter() - start) / count * 1e6, first.elapsed_time(last) / count * 1e3


def loop() -> None:
    """Bound by the host: answers with the microseconds of one tiny operator in each batch."""
    x = torch.zeros(32, device="cuda")
    for _ in sys.stdin:
        batches = []
        for _ in range(20):
            start = time.perf_counter()
            for _ in range(BATCH):
                x.add_(1)
            batches.append((time.perf_counter() - start) / BATCH * 1e6)
        torch.cuda.synchronize()
        print(json.dumps(batches), flush=True)


if __name__ == "__main__":
    {"loop": loop, "server": serve}[sys.argv[1]]()
