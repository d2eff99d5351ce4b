"""Real interpreters, PyTorch and compiled programs, which launch on the fake GPU."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from fake_gpu import FAKE, SANITIZED, FakeGpuTest
from harness import ROOT

PROGRAMS = Path(__file__).parent / "origins"
TOOLS = ROOT / "build-tools"
PYTHONS = sorted(TOOLS.glob("python-3.*/bin/python3")) or [Path(sys.executable)]
WITH_TORCH = [path for path in PYTHONS if (path.parents[1] / "lib" / "libtorch_cpu.so").exists()]
FREE_THREADED = TOOLS / "free-threaded-python" / "bin" / "python3"
NVCC = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
LAUNCHER = FAKE / "liblauncher.so"


def marked_lines(name):
    """The lines of a program, by the comment that ends them."""
    lines = (PROGRAMS / name).read_text().splitlines()
    return {found[1]: number for number, text in enumerate(lines, 1)
            if (found := re.search(r"\S +(?:#|//) ([\w ]+)$", text))}


def sanitizer():
    """What must be loaded before a sanitized library."""
    return subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).split() + [
        "libstdc++.so.6"] if SANITIZED else []


class OriginTest(FakeGpuTest):
    def command(self, *words, preload=()):
        return ["env", f"LAUNCHER={LAUNCHER}", "ASAN_OPTIONS=detect_leaks=0", "OMP_NUM_THREADS=1",
                f"PYTHONPYCACHEPREFIX={TOOLS / 'bytecode'}",
                f"LD_PRELOAD={' '.join([*sanitizer(), *preload])}", *words]

    def record_command(self, command, *options):
        return self.warpgauge("record", "-f", "-o", "out.wg", *options, *command,
                              env=self.machine())

    def by(self, keys):
        return self.rows("out.wg", "--by", keys)


class Python(OriginTest):
    def test_lines_and_stacks_are_those_that_python_gives(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                result = self.record_command(self.command(python, PROGRAMS / "frames.py"))
                self.assertEqual(result.stdout, "done\n")
                rows = self.by("kernel,line,stack")
                for row in rows:
                    line, depth = map(int, re.findall(r"\d+", row["kernel"]))
                    self.assertEqual((row["file"], row["line"], len(row["stack"])),
                                     (str(PROGRAMS / "frames.py"), line, min(depth, 256)))
                functions = {row["function"].split(".")[-1] for row in rows}
                self.assertLessEqual({"plain", "generator", "coroutine", "__init__", "__del__",
                                      "descend", "größe_測_𠀀", "handled", "captured"}, functions)
                self.assertEqual([row["launches"] for row in rows if row["function"] == "captured"],
                                 [30, 30])

    def test_code_that_reuses_an_address_has_its_own_lines(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                self.record_command(self.command(python, PROGRAMS / "cells.py"), "--metrics=time")
                self.assertEqual(
                    sorted((row["kernel"][-3:], row["file"], row["line"])
                           for row in self.by("kernel,line")),
                    [(f"{cell:03}", f"/cells/{cell // 2:03}.py", cell % 7 + 1)
                     for cell in range(200)])

    def test_generated_code_is_charged_to_its_caller_if_that_has_a_file(self):
        script = "from gpu import launch\ndef inner(): launch(b'a', 1)\nexec('\\n' * 8 + '%s')\n"
        shutil.copy(PROGRAMS / "gpu.py", self.folder)
        (self.folder / "app.py").write_text(script % 'launch(b"a", 1)')
        for words, line in (["app.py"], 3), (["-c", script % "inner()"], 2):
            self.record_command(self.command(PYTHONS[0], *words))
            self.assertEqual([row["line"] for row in self.by("line")], [line])

    def test_python_may_end_while_threads_launch(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                result = self.record_command(self.command(python, PROGRAMS / "ending.py"))
                self.assertEqual(result.stdout, "done\n")
                self.assertIn("forever", [row["function"] for row in self.by("line")])

    @unittest.skipUnless(FREE_THREADED.exists(), "needs scripts/install-pythons")
    def test_an_unknown_build_gets_no_lines_and_a_notice(self):
        result = self.record_command(self.command(FREE_THREADED, PROGRAMS / "cells.py"))
        self.assertIn("no Python lines", result.stderr)
        self.assertEqual([(row["file"], row["launches"]) for row in self.by("line")], [(None, 200)])

    def test_they_can_be_left_out(self):
        self.record_command(self.command(PYTHONS[0], PROGRAMS / "cells.py"), "--origins", "off")
        self.assertNotIn(b"/cells/", (self.folder / "out.wg").read_bytes())
        self.assertIn("does not say where", self.warpgauge("report", "out.wg", "--by=line").stderr)


@unittest.skipUnless(WITH_TORCH, "needs scripts/install-pythons")
class PyTorch(OriginTest):
    def check_model(self, python, *arguments):
        command = self.command(python, PROGRAMS / "model.py", *arguments, preload=[str(LAUNCHER)])
        native = subprocess.run(command, env={**os.environ, **self.machine()}, text=True,
                                capture_output=True, check=True)
        self.assertEqual(self.record_command(command).stdout, native.stdout)
        rows = [row for row in self.by("line,operator,stack") if row["operator"]]
        names = {line: name for name, line in marked_lines("model.py").items()}
        found = {}
        for row in rows:
            key = names.get(row["line"]), row["operator"], row["backward"]
            found[key] = found.get(key, 0) + row["launches"]
        self.assertEqual(found, {
            ("up", "aten::linear", False): 20, ("up", "aten::mm", True): 40,
            ("in forward", "Custom", False): 20, ("in backward", "CustomBackward", True): 20,
            ("again", "aten::linear", False): 20, ("again", "aten::linear", True): 20,
            ("again", "aten::mm", True): 40, ("down", "aten::mm", False): 20,
            ("down", "aten::mm", True): 40, ("many", "aten::linear", False): 1,
            ("captured", "aten::mm", False): 1})
        (custom,) = (row for row in rows if row["operator"] == "CustomBackward")
        self.assertIn("apply", [names.get(frame["line"]) for frame in custom["stack"]
                                if frame["file"].endswith("model.py")])
        self.check_products()

    def check_products(self):
        rows = [row for row in self.by("operator") if (row["operator"] or "").startswith("aten")]
        self.assertIn([[2, 1, 2, 1, 2, 1, 32], [64, 32], []], [row["shapes"] for row in rows])
        for row in (row for row in rows if row["launches"] > 1):
            flops = 2 * row["launches"] * row["shapes"][1][row["operator"] == "aten::mm"]
            for size in row["shapes"][0]:
                flops *= size
            self.assert_near(row["metrics"]["flops_fp32"]["value"], flops, 0.02)

    def test_backward_kernels_are_charged_to_their_forward_lines(self):
        self.check_model(WITH_TORCH[0])

    def test_it_may_be_imported_after_cuda_has_started(self):
        self.check_model(WITH_TORCH[-1], "late")


@unittest.skipUnless(NVCC, "needs nvcc")
class Compiled(OriginTest):
    def build(self, *options):
        subprocess.run([NVCC, *options, "-cudart", "none", "-o", "solver", PROGRAMS / "solver.cu",
                        f"-L{FAKE}", "-llauncher", "-Xlinker", "--allow-shlib-undefined"],
                       cwd=self.folder, check=True)
        self.record_command(self.command("./solver"))

    def test_lines_with_debug_information(self):
        lines = marked_lines("solver.cu")
        for level in "-O0", "-O2":
            with self.subTest(level=level):
                self.build("-g", level)
                self.assertEqual(
                    sorted((Path(row["file"]).name, row["line"], row["launches"])
                           for row in self.by("line")),
                    sorted(("solver.cu", lines[name], 19 if name == "cycle" else 10)
                           for name in ("member", "first", "second", "lambda", "cycle")))
                stacks = [[(frame["function"], frame["line"]) for frame in row["stack"]]
                          for row in self.by("stack")]
                self.assertIn([("main", lines["caller"]), ("grid::solver::relax", lines["member"])],
                              [stack[-2:] for stack in stacks])
                self.assertEqual({[name for name, _ in stack].count("cycle") for stack in stacks},
                                 {0, 1, 2, 3})

    def test_functions_without(self):
        self.build("-O2")
        self.assertEqual([(row["function"], row["line"], row["launches"])
                          for row in self.by("line")],
                         [("main", None, 40), ("cycle", None, 19)])

    def test_a_program_that_was_rebuilt_gets_no_wrong_lines(self):
        self.build("-g")
        self.record_command(self.command("sh", "-c", "./solver && touch solver"))
        self.assertNotIn("solver.cu", str(self.by("line")))
