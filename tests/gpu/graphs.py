#!/usr/bin/env python3
"""Checks the kernels of CUDA graphs, and NVTX ranges.

    tests/gpu/graphs.py record FOLDER [CASE...]   on a GPU, after `make programs`
    tests/gpu/graphs.py check FOLDER [CASE...]    anywhere

The case `ranges` reads the train.wg that counters.py records.
"""

from checks import kernels, main, near, program, record, report, run_natively, same_output, value

WORK = ["flops", "bytes_dram", "bytes_l2", "bytes_l1"]
JUMP_STEPS = 20000
WAYS = {"graph-ways": (1, []),
        "graph-ways-none": (40, ["--replay", "none", "--instructions"]),
        "graph-ways-kernel": (2, ["--replay", "kernel"])}


def ranges(path, metrics):
    return {"/".join(row["path"]): row for row in report(path, metrics, "--by", "range")["rows"]}


def record_solver(folder):
    record(folder, "solver-2000", program("solver", 2000))
    record(folder, "solver-graph", program("solver", 2000, "graph"))


def check_solver(folder):
    yield "checksum", "30bda23e6a89e7f7" in (folder / "solver-graph.out").read_text()
    plain, graph = (kernels(folder / f"solver-{name}.wg", WORK) for name in ("2000", "graph"))
    for kernel, row in plain.items():
        yield near(f"launches of {kernel}", graph[kernel]["launches"], row["launches"])
        for metric in WORK:
            yield near(f"{metric} of {kernel}", value(graph[kernel], metric), value(row, metric),
                       0.1 if kernel == "relax" else 0.03)


def record_ways(folder):
    for name, (launches, options) in WAYS.items():
        record(folder, name, program("graph_ways", launches), *options)
        run_natively(folder, name, program("graph_ways", launches))
    record(folder, "graph-ways-started", program("graph_ways", 1), "--profile-from-start", "off")
    record(folder, "graph-ways-inner", program("graph_ways", 1), "--nvtx-include", "inner")


def check_ways(folder):
    for name in WAYS:
        yield same_output(folder, name)
        rows = kernels(folder / f"{name}.wg", ["flops_fp32"])
        for line in (folder / f"{name}.out").read_text().splitlines()[1:]:
            kernel, flops = line.split()
            cell = rows[kernel]["metrics"]["flops_fp32"]
            # A graph with a host node is not split, and may wait, so it is not counted either.
            if kernel == "node<6>" and cell["value"] is None:
                yield f"{kernel} is timed in {name}", value(rows[kernel], "time") > 0
            else:
                yield near(f"FLOPs of {kernel} in {name}", cell["value"], int(flops))
    whole = [row for name, row in kernels(folder / "graph-ways-none.wg", ["bytes_l1"]).items()
             if name.startswith("CUDA graph")]
    # Two kernels a launch, each of which reads two arrays of 4,096 bytes and writes one.
    yield near("bytes of the whole graph", value(whole[0], "bytes_l1"), 40 * 2 * 3 * 4096)
    tree = ranges(folder / "graph-ways.wg", ["flops_fp32"])
    yield near("FLOPs captured in a range", value(tree["main/outer/inner"], "flops_fp32"), 20480)
    yield near("FLOPs of the range around", value(tree["main/outer"], "flops_fp32"), 3 * 20480)
    for name, only in ("started", "node<7>"), ("inner", "node<1>"):
        yield f"only {only} is chosen", (
            list(kernels(folder / f"graph-ways-{name}.wg", ["time"])) == [only])


def record_decode(folder):
    record(folder, "decode", program("decode.py", 300))
    record(folder, "decode-whole", program("decode.py", 300), "--graphs", "whole")
    run_natively(folder, "decode", program("decode.py", 300))


def check_decode(folder):
    yield same_output(folder, "decode")
    yield same_output(folder, "decode-whole", "decode")
    # Without TMA's share of bytes_l1, which not every recording has.
    traffic = ["bytes_dram", "bytes_l2", "l1tex__t_bytes.sum"]
    nodes, whole = (ranges(folder / f"{name}.wg", ["flops", *traffic])
                    for name in ("decode", "decode-whole"))
    for metric in traffic:
        yield near(f"{metric} of nodes and whole graphs", value(nodes["decode"], metric),
                   value(whole["decode"], metric), 0.05)
    yield near("time of nodes and whole graphs", value(whole["decode"], "time"),
               value(nodes["decode"], "time"), 0.05)
    for batch in 1, 4, 16:
        cell = nodes[f"decode/batch {batch}"]["metrics"]["flops"]
        # 100 steps of four layers. Tensor cores round a small batch up, and do that work too.
        least = 100 * 4 * batch * 2 * (9 * 2048**2 + 2 * 1024 * 2048)
        yield f"batch {batch} has {cell['value']} FLOPs, at least {least}", (
            cell["value"] >= least and cell["coverage"] > 0.99)


def record_jump(folder):
    record(folder, "jump", program("growth", JUMP_STEPS, "graph", "jump"))
    record(folder, "jump-whole", program("growth", JUMP_STEPS, "graph", "jump"), "--graphs",
           "whole")


def check_jump(folder):
    for name in "jump", "jump-whole":
        attend = int((folder / f"{name}.out").read_text().split()[-1])
        project = JUMP_STEPS * 41 * 4 * 2**18
        (run,) = report(folder / f"{name}.wg", ["bytes_l1"], "--by", "run")["rows"]
        yield near(f"bytes of {name}", value(run, "bytes_l1"), attend + project, 0.1)


def record_compiled(folder):
    record(folder, "compiled", program("decode.py", 100, "compile"))
    run_natively(folder, "compiled", program("decode.py", 100, "compile"))


def check_compiled(folder):
    yield same_output(folder, "compiled")
    rows = report(folder / "compiled.wg", WORK)["rows"]
    yield "no graph is left whole", not any("CUDA graph" in row["kernel"] for row in rows)
    steady = [row for row in rows if row["kernel"].startswith("triton") and row["launches"] >= 100]
    yield f"{len(steady)} Triton kernels have FLOPs and bytes", steady and all(
        value(row, metric) for row in steady for metric in WORK)


def check_ranges(folder):
    tree = ranges(folder / "train.wg", ["flops_tensor"])
    run = report(folder / "train.wg", ["time"], "--by", "run")["rows"][0]
    held = sum(value(tree[name], "time") for name in ("forward", "backward", "update"))
    yield near("time in the three ranges", held, value(run, "time"), 0.01)
    yield near("backward against forward", value(tree["backward"], "flops_tensor"),
               2 * value(tree["forward"], "flops_tensor"), 0.05)


if __name__ == "__main__":
    main(__doc__, {"solver": (record_solver, check_solver),
                   "ways": (record_ways, check_ways),
                   "decode": (record_decode, check_decode),
                   "jump": (record_jump, check_jump),
                   "compiled": (record_compiled, check_compiled),
                   "ranges": (lambda folder: None, check_ranges)})
