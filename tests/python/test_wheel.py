"""pip builds the wheel and installs it in a clean environment, where both the command and the
module work outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from fake_gpu import FAKE, PROGRAM
from harness import BUILD, RECORDINGS, ROOT

OTHER_PYTHONS = sorted((ROOT / "build-tools").glob("*python*/bin/python3"))
ON_THE_FAKE = {"LD_LIBRARY_PATH": str(FAKE)}
needs_the_fake = unittest.skipUnless(PROGRAM.exists(), "the fake GPU needs CUPTI's headers")


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        cls.bin = cls.folder / "an environment" / "bin"
        cls.call(sys.executable, "-m", "venv", "--without-pip", cls.bin.parent)
        pip = sys.executable, "-m", "pip", "--isolated", "--no-cache-dir"
        cls.call(*pip, "wheel", "--no-index", f"--config-settings=build-dir={BUILD}", ROOT,
                 PATH=f"{cls.cmake_from_pip()}:{os.environ['PATH']}")
        (cls.wheel,) = cls.folder.glob("*.whl")
        cls.call(*pip, "--python", cls.bin / "python", "install", "--no-index", cls.wheel)
        (cls.packages,) = cls.bin.parent.glob("lib/python*/site-packages")

    @classmethod
    def cmake_from_pip(cls):
        """The folder of a CMake that, like the one from pip, needs an installed package."""
        path = cls.folder / "tools" / "cmake"
        path.parent.mkdir()
        path.write_text(f"#!{sys.executable}\nimport os, sys, pip\n"
                        f"sys.argv[0] = {shutil.which('cmake')!r}\n"
                        "os.execv(sys.argv[0], sys.argv)\n")
        path.chmod(0o755)
        return path.parent

    @classmethod
    def call(cls, *command, **variables):
        result = subprocess.run(command, cwd=cls.folder, env={"PATH": str(cls.bin), **variables},
                                capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def cupti_of_a_wheel(self, folder, name):
        """Where one of NVIDIA's wheels would put it."""
        path = self.packages / "nvidia" / folder / "lib" / name
        path.parent.mkdir(parents=True)
        self.addCleanup(shutil.rmtree, self.packages / "nvidia")
        return path

    def test_it_needs_no_package_and_holds_no_cupti(self):
        self.assertRegex(self.wheel.name, r"^warpgauge-[\d.]+-py3-none-(many)?linux_\w+\.whl$")
        names = {Path(name).name for name in zipfile.ZipFile(self.wheel).namelist()}
        self.assertLessEqual({"py.typed", "LICENSE", "copyright"}, names)
        self.assertLessEqual({name for name in names if ".so" in name},
                             {"libwarpgauge.so", "libwarpgauge-collect.so"})
        self.assertEqual({path.name.partition("-")[0] for path in self.packages.iterdir()},
                         {"warpgauge"})

    def test_every_python_imports_it(self):
        version = self.call("warpgauge", "--version").split()[1]
        script = ("import sys, warpgauge; "
                  "print(warpgauge.__version__, warpgauge.open(sys.argv[1]).rows()[0]['launches'])")
        for python in "python", *OTHER_PYTHONS:
            with self.subTest(python=python):
                self.assertEqual(self.call(python, "-c", script, RECORDINGS / "solver.wg",
                                           PYTHONPATH=str(self.packages)), f"{version} 400\n")

    @needs_the_fake
    def test_it_records_with_the_cupti_of_a_wheel_and_reads_lines(self):
        self.cupti_of_a_wheel("cu13", "libcupti.so.13").symlink_to(FAKE / "libcupti.so")
        (self.folder / "app.py").write_text("from gpu import launch\n\nlaunch(b'a', 21)\n")
        self.call("warpgauge", "record", "-o", "app.wg", "python", "-B", "app.py", **ON_THE_FAKE,
                  LAUNCHER=str(FAKE / "liblauncher.so"), PYTHONPATH=str(ROOT / "tests/cli/origins"))
        script = ("import json, warpgauge; "
                  "print(json.dumps(warpgauge.open('app.wg').rows(['line', 'stack'], 'flops')))")
        (row,) = json.loads(self.call("python", "-c", script))
        self.assertEqual((row["file"], row["line"], len(row["stack"])),
                         (str(self.folder / "app.py"), 3, 1))
        self.assertEqual(row["metrics"]["flops"]["value"], 42)
        self.assertIn("can profile", self.call("warpgauge", "doctor", **ON_THE_FAKE))

    @needs_the_fake
    def test_every_python_records_itself(self):
        self.cupti_of_a_wheel("cu13", "libcupti.so.13").symlink_to(FAKE / "libcupti.so")
        script = """if True:
            import warpgauge
            from gpu import launch
            launch(b'a', 21)
            with warpgauge.record() as run:
                for _ in range(100):
                    launch(b'a', 21)
            for each in run, warpgauge.measure(lambda: launch(b'a', 21)):
                print(round(each.rows('line', 'flops')[0]['metrics']['flops']['value']))"""
        for python in "python", *OTHER_PYTHONS:
            with self.subTest(python=python):
                self.assertEqual(self.call(python, "-B", "-c", script, **ON_THE_FAKE,
                                           LAUNCHER=str(FAKE / "liblauncher.so"),
                                           PYTHONPATH=f"{self.packages}:{ROOT}/tests/cli/origins"),
                                 "4200\n42\n")

    @needs_the_fake
    def test_it_captures_a_running_program(self):
        self.cupti_of_a_wheel("cu13", "libcupti.so.13").symlink_to(FAKE / "libcupti.so")
        script = "@a say ready until done { repeat 20 { @a,bytes=5 } sync idle 0.01 sleep 0.002 }"
        with subprocess.Popen([self.bin / "warpgauge", "record", "--standby", PROGRAM,
                               *script.split()], cwd=self.folder, env=ON_THE_FAKE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                server.stdout.readline()
                (row,) = json.loads(self.call("warpgauge", "capture", str(server.pid),
                                              "--for", "1s", "--format", "json"))["rows"]
            finally:
                (self.folder / "done").touch()
                server.communicate()
        self.assertEqual(server.returncode, 0)
        self.assertAlmostEqual(row["metrics"]["bytes_dram"]["value"], 5 * row["launches"])

    @needs_the_fake
    def test_the_module_takes_the_cupti_of_a_wheel_unless_another_is_named(self):
        cupti = self.cupti_of_a_wheel("cuda_cupti", "libcupti.so.12")
        shutil.copy(FAKE / "libcupti.so", cupti)
        script = ("import warpgauge; warpgauge.metrics('flops'); "
                  "print(open('/proc/self/maps').read())")
        machine = {**ON_THE_FAKE, "FAKE_DRIVER": "12080"}
        self.assertIn(str(cupti), self.call("python", "-c", script, **machine))
        self.assertNotIn(str(cupti), self.call("python", "-c", script, **machine,
                                               WARPGAUGE_CUPTI=str(FAKE / "libcupti.so")))
