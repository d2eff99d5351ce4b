"""`record` from end to end on the fake GPU, whose kernels have known work."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from fake_gpu import NOT_COLLECTED, PROGRAM, REPLAYS, FakeGpuTest

A = "@a,ffma=1e6,bytes=4e6"
B = "@b,dfma=3e5,tensor=64e5,bytes=1e3,ns=3e5"


class Modes(FakeGpuTest):
    def assert_known(self, run, steps):
        self.assertEqual(run.launches, {"a": steps, "b": steps})
        for kernel, name, each in [
                ("a", "flops_fp32", 2e6), ("a", "flops_fp64", 0), ("a", "bytes_dram", 4e6),
                ("a", "bytes_l2", 8e6), ("a", "bytes_l1", 16e6), ("a", "time", 1e-4),
                ("b", "flops_fp64", 6e5), ("b", "flops_tensor", 64e5), ("b", "flops", 7e6),
                ("b", "bytes_dram", 1e3), ("b", "time", 3e-4)]:
            with self.subTest(kernel=kernel, metric=name):
                self.assert_near(run.value(kernel, name), each * steps)
        self.assertEqual(run.summary["counters"]["coverage"], 1)
        self.assertEqual((run.memory, run.errors, run.notices), (2 * steps, 0, ""))
        self.assertTrue(run.complete)

    def test_kernels_that_run_once_are_complete_in_one_run(self):
        run = self.record(f"{A} {B}")
        self.assert_known(run, 1)
        self.assertEqual(run.metric("a", "flops")["basis"], "measured")

    def test_auto_replays_only_the_first_launches(self):
        run = self.record(f"repeat 3000 {{ {A} {B} }}")
        self.assert_known(run, 3000)
        self.assertLess(run.executions, 6000 + 200)
        self.assertEqual(run.metric("a", "flops")["basis"], "estimated")

    def test_another_process_on_the_gpu_is_noticed(self):
        script = "repeat 20 { @long,ns=5e6,bytes=4e6 }"
        for options in [], ["--metrics", "bytes_dram"]:
            for share, shared in ("0.9", False), ("0.4", True):
                run = self.record(script, *options, FAKE_OWN_SHARE=share)
                self.assertEqual("took turns" in run.notices, shared)
                self.assertEqual("turns" in (run.metric("long", "time").get("note") or ""), shared)
                self.assert_near(run.value("long", "bytes_dram"), 20 * 4e6)

    def test_none_runs_nothing_twice(self):
        run = self.record(f"repeat 400 {{ {A} {B} }}", "--replay", "none")
        self.assertEqual(run.executions, 800)
        self.assert_near(run.value("a", "time"), 400e-4)
        for kernel, name, each in [("a", "flops", 2e6), ("b", "flops", 7e6),
                                   ("a", "bytes_dram", 4e6), ("b", "bytes_dram", 1e3)]:
            metric = run.metric(kernel, name)
            self.assertGreater(metric["coverage"], 0.99)
            self.assert_near(metric["value"], each * 400 * metric["coverage"])

    def test_none_says_what_a_short_run_lacks(self):
        run = self.record(A, "--replay", "none")
        self.assertIsNone(run.value("a", "flops_fp32"))
        self.assertEqual(run.causes, ["repeats"])

    def test_kernel_replays_each_launch(self):
        run = self.record("repeat 20 { @a,ffma=1000,grow=1 }", "--replay", "KERNEL")
        self.assertEqual((run.memory, run.executions), (20, 20 + 20 * REPLAYS))
        flops = [row["metrics"]["flops"] for row in self.rows("out.wg", "--by", "launch")]
        self.assertEqual([(each["value"], each["basis"]) for each in flops],
                         [(2000 * step, "measured") for step in range(1, 21)])

    def test_growing_work_is_followed(self):
        run = self.record("repeat 3001 { @a,ffma=1e6,ns=2e5,grow=0.003 }")
        self.assert_near(run.value("a", "flops"), 2e6 * 3001 * 5.5, 0.1)

    def test_shapes_that_never_settle_cost_little(self):
        run = self.record(f"repeat 20000 {{ {A},widen=1 }}")
        self.assertEqual(run.launches, {"a": 20000})
        self.assertLess(run.summary["time"]["profiler"], 10)

    def test_every_way_of_launching_is_seen(self):
        script = " ".join(f"@k{form},form={form},ffma={form + 1}" for form in range(4))
        run = self.record(script)
        self.assertEqual([run.value(f"k{form}", "flops") for form in range(4)], [2, 4, 6, 8])

    def test_copies_idle_time_and_clocks_are_recorded(self):
        run = self.record(f"repeat 200 {{ {A} copy 1e6 sync idle 0.0002 }}", FAKE_THROTTLE=4)
        self.assert_near(run.summary["time"]["copies"], 200e-4)
        self.assert_near(run.summary["time"]["idle"], 400e-4, 0.1)
        (device,) = run.summary["devices"]
        self.assertEqual((device["sm_mhz"]["max"], len(device["throttled_by"])), (2000, 1))

    def test_counting_instructions_leaves_results_and_counters_alone(self):
        for mode in "auto", "none":
            with self.subTest(mode=mode):
                run = self.record(f"repeat 200 {{ {A} }}", "--instructions", "--replay", mode)
                self.assertEqual((run.memory, run.launches), (200, {"a": 200}))
                flops = run.metric("a", "flops_fp32")
                self.assert_near(flops["value"], 4e8 * flops["coverage"])
                with closing(sqlite3.connect(self.folder / "out.wg")) as recording:
                    self.assertTrue(recording.execute("SELECT * FROM profiles").fetchall())


class Choosing(FakeGpuTest):
    SCRIPT = "repeat 6 { @_Z4stepPf,ffma=1,grow=1 @_Z6reducePf,ffma=100 }"

    def chosen_flops(self, *options):
        run = self.record(self.SCRIPT, "--replay", "kernel", *options)
        flops = [row["metrics"]["flops"]["value"] for row in self.rows("out.wg", "--by", "launch")]
        # What lies between the chosen launches runs again too, since it makes their input.
        self.assertLessEqual(run.executions, 12 + 12 * REPLAYS)
        self.assertEqual(run.memory, 12)
        return flops

    def test_by_name_and_pattern(self):
        for name in "step", "step(float*)", "_Z4stepPf", "regex:^st":
            self.assertEqual(self.chosen_flops("-k", name), [2, 4, 6, 8, 10, 12], name)

    def test_skip_and_count(self):
        self.assertEqual(self.chosen_flops("-s", 2, "-c", 3), [4, 200, 6])
        self.assertEqual(self.chosen_flops("-k", "step", "-s", 2, "-c", 3), [6, 8, 10])

    def test_a_choice_of_nothing_is_explained(self):
        result = self.run_script(self.SCRIPT, "-k", "absent", status=NOT_COLLECTED)
        self.assertIn("none of the program's 12 launches matches -k absent", result.stderr)
        self.assertEqual(self.files(), [])

    def test_metrics_decide_what_is_collected(self):
        run = self.record(A, "--metrics", "bytes_dram")
        self.assertEqual((run.value("a", "bytes_dram"), run.executions), (4e6, 1))
        (row,) = self.rows("out.wg", "--metrics", "flops_fp32")
        self.assertEqual(row["metrics"]["flops_fp32"]["basis"], "missing")

    def test_cupti_names_and_definitions(self):
        run = self.record(A, "--metrics", "lts__t_bytes.sum,ratio",
                          "--define", "ratio=lts__t_bytes.sum / dram__bytes.sum")
        self.assertEqual((run.value("a", "lts__t_bytes.sum"), run.value("a", "ratio")), (8e6, 2))


class Streams(FakeGpuTest):
    def test_the_summary_goes_to_standard_error(self):
        result = self.run_script(f"say hello {A}")
        self.assertEqual(result.stdout, "hello\nmemory 1 errors 0\n")
        self.assertIn("Bound by  Kernels", result.stderr)
        self.assertNotIn("\033", result.stderr)

    def test_a_report_that_was_asked_for_follows_the_programs_output(self):
        first, rest = self.run_script(A, "--csv", "--metrics", "flops").stdout.split("\n", 1)
        self.assertEqual(first, "memory 1 errors 0")
        values = {line["Metric Name"]: line["Metric Value"]
                  for line in csv.DictReader(io.StringIO(rest))}
        self.assertEqual(float(values["flops"]), 2e6)

    def test_the_form_without_a_command(self):
        for words in [PROGRAM], ["-f", PROGRAM], ["-f", "--", PROGRAM]:
            self.warpgauge(*words, A, env=self.machine())
            self.assertEqual(self.rows("warpgauge.wg")[0]["kernel"], "a")

    def test_options_after_the_program_are_the_programs(self):
        self.assertIn("--csv\n", self.run_script(f"say --csv {A}").stdout)

    def test_a_later_report_equals_the_one_printed(self):
        run = self.record(f"repeat 100 {{ {A} {B} }}")
        later = json.loads(self.warpgauge("report", "out.wg", "--format", "json").stdout)
        self.assertEqual((later["summary"], later["rows"]), (run.summary, run.rows))

    def test_no_environment_variable_is_recorded(self):
        self.record(f"{A} spawn {{ {B} }}", "--instructions", SECRET_NAME="secret-value")
        content = (self.folder / "out.wg").read_bytes()
        for text in "SECRET_NAME", "secret-value", "LD_LIBRARY_PATH", "libcupti.so", ".logs-":
            self.assertNotIn(text.encode(), content)
