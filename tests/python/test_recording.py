"""`record` and `measure`, each in a Python of its own on the fake GPU."""

import json
import os
import subprocess
import sys
import textwrap

from fake_gpu import FAKE, FakeGpuTest
from harness import BUILD, ROOT

START = """
import json, os, warnings, warpgauge
from gpu import launch, library
def values(run, name, by="kernel"):
    return {row[by]: row["metrics"][name]["value"] for row in run.rows(by, name)}
def notices(run):
    return " ".join(notice["text"] for notice in run.report()["summary"]["notices"])
def failure(function):
    try:
        function()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
def enter(**options):
    with warpgauge.record(**options):
        launch(b"a", 1)
def say(*answers):
    print(json.dumps(answers))
"""


class Python(FakeGpuTest):
    def python(self, script, *before, **variables):
        """What the script says. It leaves no logs behind."""
        result = subprocess.run(
            [*before, sys.executable, "-B", "-c", START + textwrap.dedent(script)], cwd=self.folder,
            env={**os.environ, **self.machine(**variables), "TMPDIR": str(self.folder),
                 "LAUNCHER": str(FAKE / "liblauncher.so"),
                 "PYTHONPATH": f"{BUILD / 'python'}:{ROOT / 'tests/cli/origins'}"},
            capture_output=True, text=True, timeout=60, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual([name for name in self.files() if ".logs" in name], [])
        return json.loads(result.stdout)


class Record(Python):
    def test_after_cuda_has_started_and_again(self):
        runs = self.python("""
            launch(b"a", 1000)
            answers = []
            for count in 300, 400, 300:
                with warpgauge.record() as run:
                    for _ in range(count):
                        launch(b"a", 1000)
                launch(b"between", 1)
                answers.append((values(run, "flops"), values(run, "bytes_dram"), notices(run)))
            say(*answers)""", FAKE_CALLS="calls")
        for (flops, dram, notices), count in zip(runs, (300, 400, 300)):
            self.assertEqual(list(flops), ["a"])
            self.assert_near(flops["a"], count * 2000)
            self.assert_near(dram["a"], count * 1e6)
            self.assertIn("began after CUDA had started", notices)
        calls = (self.folder / "calls").read_text().split()
        self.assertEqual((calls.count("cuptiSubscribe"), calls.count("cuptiFinalize")), (3, 3))

    def test_a_count_is_taken_again_only_if_the_work_has_changed(self):
        answers = self.python("""
            launch(b"a", 1000)
            answers = []
            for work in 1000, 1000, 1020, 1020:
                with warpgauge.record() as run:
                    for _ in range(2000):
                        launch(b"a", work)
                answers.append((values(run, "flops")["a"] / 2000 / work,
                                open("calls").read().count("SassMetricsEnable")))
            say(*answers)""", FAKE_CALLS="calls")
        flops, counts = zip(*answers)
        self.assertEqual(flops, (2, 2, 2, 2))
        self.assertTrue(0 < counts[0] == counts[1] < counts[2] < counts[3], counts)

    def test_before_cuda_has_started_nothing_is_unseen(self):
        self.assertEqual(self.python("""
            with warpgauge.record() as run:
                launch(b"once", 21)
            say(values(run, "flops"), notices(run), list(values(run, "flops", "line")))
            """), [{"once": 42}, "", [START.count("\n") + 3]])

    def test_a_block_that_raises_is_saved(self):
        self.assertEqual(self.python("""
            try:
                with warpgauge.record("out.wg") as run:
                    launch(b"a", 1)
                    os.chdir("/")
                    raise KeyError
            except KeyError:
                say(list(values(run, "time")))"""), [["a"]])
        self.assertEqual([row["kernel"] for row in self.rows("out.wg")], ["a"])

    def test_the_report_suggests_commands_for_a_file_only_if_there_is_one(self):
        unsaved, saved = self.python("""
            texts = []
            for output in None, "run.wg":
                with warpgauge.record(output) as run:
                    launch(b"a", 1000)
                texts.append(str(run))
            say(*texts)""")
        self.assertRegex(unsaved, r"warpgauge report FILE -o .*\nFILE +this run, once you have")
        self.assertRegex(saved, r"warpgauge report \S*run.wg -o")
        self.assertNotIn("FILE", saved)

    def test_options(self):
        self.assertEqual(self.python("""
            with warpgauge.record(kernel_name="b", launch_skip=1, launch_count=2, origins=False,
                                  metrics=["time"]) as run:
                for name in b"a", b"b", b"b", b"b", b"b":
                    launch(name, 1)
            say([(row["launches"], row["line"]) for row in run.rows("line")])"""), [[[2, None]]])

    def test_refusals(self):
        (self.folder / "there.wg").touch()
        answers = self.python("""
            say(*(failure(lambda: enter(**options)) for options in (
                {"by": "line"}, {"graphs": "all"}, {"replay": "application"}, {"metrics": "flopz"},
                {"output": "there.wg"}, {"output": "there.wg", "overwrite": True})))""")
        for answer, pattern in zip(answers, (
                "OptionError: recording has no option 'by'", "OptionError: --graphs is nodes or",
                "Error: --replay application", "Error: .*flopz", "WriteError: .*there.wg", "None")):
            self.assertRegex(str(answer), "^" + pattern)

    def test_one_at_a_time_and_no_answers_until_the_end(self):
        nested, early, rows = self.python("""
            with warpgauge.record() as run:
                nested, early = failure(enter), failure(run.rows)
                launch(b"outer", 1)
            say(nested, early, list(values(run, "time")))""")
        self.assertIn("being recorded already", nested)
        self.assertIn("has not ended", early)
        self.assertEqual(rows, ["outer"])

    def test_an_empty_block_warns(self):
        answers = self.python("""
            with warnings.catch_warnings(record=True) as warned, warpgauge.record() as run:
                pass
            say(str(warned[0].message), failure(run.rows))""")
        for answer in answers:
            self.assertIn("launched no kernels", answer)

    def test_what_keeps_it_from_starting(self):
        script = "launch(b'a', 1); say(failure(enter))"
        self.assertIn("TEARDOWN_CUPTI=1", self.python(script, FAKE_FAIL="cuptiSubscribe 1 1 39")[0])
        self.assertIn("cannot load CUPTI", self.python(script, WARPGAUGE_CUPTI="/absent")[0])
        record = BUILD / "warpgauge", "record"
        self.assertIn("is recording it already", self.python(script, *record)[0])
        self.assertEqual(self.python(script, *record, "--standby"), [None])

    def test_a_forked_child_leaves_the_recording_alone(self):
        self.assertEqual(self.python("""
            with warpgauge.record() as run:
                launch(b"a", 1)
                child = os.fork()
                if child:
                    os.wait()
                    launch(b"b", 1)
            if child:
                say(sorted(values(run, "time")))"""), [["a", "b"]])

    def test_a_graph_that_was_made_earlier(self):
        times, dram, notices = self.python("""
            library.begin_capture(); launch(b"a", 100); launch(b"b", 200); library.end_capture()
            with warpgauge.record() as run:
                for _ in range(50):
                    library.launch_graph()
            say(values(run, "time"), values(run, "bytes_dram"), notices(run))""")
        (graph,) = set(times) - {"a", "b"}
        self.assertRegex(graph, "^CUDA graph .*, made earlier")
        self.assert_near(times["a"], 50 * 10001e-9)
        self.assert_near(dram[graph], 50 * 2e6)
        self.assertIn("only as a whole", notices)

    def test_a_capture_of_a_stream_that_began_earlier_survives(self):
        self.assertEqual(self.python("""
            library.begin_capture()
            with warpgauge.record() as run:
                launch(b"node", 1)
                library.end_capture()
                library.launch_graph()
            say([(row["kernel"], row["launches"]) for row in run.rows()])"""), [[["node", 1]]])

    def test_so_does_that_of_another_thread(self):
        self.assertEqual(self.python("""
            import threading, time
            began, measured = threading.Event(), threading.Event()
            def capture():
                library.use_own_stream()
                library.begin_capture()
                while not measured.is_set():
                    launch(b"node", 1)
                    began.set()
                    time.sleep(0.02)
                library.end_capture()
            other = threading.Thread(target=capture)
            other.start()
            began.wait()
            with warpgauge.record() as run:
                launch(b"a", 1)
                measured.set()
                other.join()
            say(list(values(run, "time")))"""), [["a"]])


class Measure(Python):
    def test_the_profile_is_of_one_call_and_nothing_is_replayed(self):
        for chip in "GH100", "GA100":
            rows, calls = self.python("""
                calls = 0
                def step():
                    global calls
                    calls += 1
                    launch(b"a", 1000), launch(b"b", 50), launch(b"a", 3000)
                step()
                warpgauge.measure(step)
                say(warpgauge.measure(step).rows("launch", "flops,bytes_dram,bytes_l1,time"), calls)
                """, FAKE_EXECUTIONS=chip, FAKE_CHIP0=chip)
            self.assertEqual([(row["kernel"], row["metrics"]["flops"]["value"]) for row in rows],
                             [("a", 2000), ("b", 100), ("a", 6000)])
            self.assertEqual({(row["metrics"]["bytes_dram"]["value"],
                               row["metrics"]["bytes_l1"]["value"]) for row in rows}, {(1e6, 4e6)})
            self.assertEqual({cell["basis"] for row in rows for cell in row["metrics"].values()},
                             {"measured"})
            self.assertEqual(len((self.folder / chip).read_text().split()), 3 * calls)

    def test_stalls_are_sampled_before_any_launch_is_untraced(self):
        self.python("warpgauge.measure(lambda: launch(b'a', 1000), set='full'); say()",
                    FAKE_CALLS="calls")
        before, paused, _ = (self.folder / "calls").read_text().partition("cuptiActivityDisable")
        self.assertTrue(paused)
        self.assertRegex(before, "(?s)PCSamplingStart.*cuLaunchKernel.*PCSamplingGetData")

    def test_a_call_of_many_launches(self):
        (flops,) = self.python("""
            def step():
                for number in range(700):
                    launch(b"k%d" % (number % 150), 10)
            say(values(warpgauge.measure(step, warmup=0), "flops"))""")
        self.assertEqual(len(flops), 150)
        self.assert_near(sum(flops.values()), 700 * 20)

    def test_a_graph_that_is_made_in_the_warm_up(self):
        self.assertEqual(self.python("""
            launch(b"a", 100)
            made = []
            def step():
                if not made:
                    launch(b"a", 100), launch(b"b", 200)
                    library.begin_capture(); launch(b"a", 100); launch(b"b", 200)
                    made.append(library.end_capture())
                library.launch_graph()
            say(values(warpgauge.measure(step), "flops"))"""), [{"a": 200, "b": 400}])

    def test_calls_that_differ_are_not_mixed_up(self):
        flops, notices = self.python("""
            warnings.simplefilter("ignore")
            sizes = iter(range(64, 1 << 20, 64))
            run = warpgauge.measure(lambda: launch(b"a", next(sizes)))
            say(values(run, "flops"), notices(run))""")
        self.assertEqual(flops, {"a": None})
        self.assertIn("calls differ", notices)

    def test_failures_leave_it_ready_for_the_next(self):
        *answers, flops = self.python("""
            step = lambda: (launch(b"a", 1), launch(b"b", 2))
            say(failure(lambda: warpgauge.measure(lambda: 1 / 0)),
                failure(lambda: warpgauge.measure(lambda: 1)),
                failure(lambda: warpgauge.measure(step, timeline=True)),
                values(warpgauge.measure(step, launch_count=1), "flops"))""")
        for answer, part in zip(answers, ("ZeroDivision", "launched no kernels", "no timeline")):
            self.assertIn(part, answer)
        self.assertEqual(flops, {"a": 2})
