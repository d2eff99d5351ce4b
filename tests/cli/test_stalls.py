"""Stalls and waste in `source`, `kernel` and findings, on figures that are chosen by hand."""

import csv
import io
import json

import recordings
from harness import CommandTest

WARPS = 64  # of a launch: 16 blocks of 128 threads
SOURCE = "\n".join(f"statement_{line}();" for line in range(1, 10))


def tile(times=1):
    """A load on line 2 that line 3 waits for, a barrier on 4, and conflicts on 5."""
    code = [("LDG.E R2, desc[UR4][R6.64]", 2,
             {"sectors": 32 * WARPS, "sectors_needed": 4 * WARPS, "raises": 2, "selected": 2}),
            ("LDL R3, [R9]", 1, {"local_sectors": 4 * WARPS, "raises": 3}),
            ("STS [R4], R2", 3, {"wavefronts": WARPS, "wavefronts_needed": WARPS, "awaits": 2,
                                 "long_scoreboard": 54, "wait": 6}),
            ("BAR.SYNC.DEFER_BLOCKING 0x0", 4, {}),
            ("LDS R5, [R8]", 5, {"wavefronts": 32 * WARPS, "wavefronts_needed": WARPS, "raises": 2,
                                 "barrier": 25, "mio_throttle": 10}),
            ("FMUL R5, R5, R5", 6, {"awaits": 2, "short_scoreboard": 2}),
            ("EXIT", 7, {"unheard_of": 1})]
    reasons = {"selected", "long_scoreboard", "short_scoreboard", "wait", "barrier", "mio_throttle",
               "unheard_of"}
    return [(text, line, {"warps": WARPS, **{key: int(value * times) if key in reasons else value
                                             for key, value in figures.items()}})
            for text, line, figures in code]


class Stalls(CommandTest):
    def made(self, code, launches=1, counted=True, counters=None, run=None):
        run = run or recordings.Recording()
        kernel = run.kernel("k")
        first = run.launch(kernel, 0, 0, recordings.COUNTED)
        for number in range(1, launches):
            run.launch(kernel, number * 10**6, 10**5)
        if counters:
            run.measure(kernel, 10**9, counters)
        run.code("k", code, first if counted else None)
        (self.folder / "kernel.cu").write_text(SOURCE)
        (self.folder / "made.wg").unlink(missing_ok=True)
        return run.save(self.folder / "made.wg")

    def kernel(self, *args):
        return json.loads(self.warpgauge("source", *args, "--format=json").stdout)["kernels"][0]

    def lines(self, *args):
        return {row["line"]: row for row in self.kernel(*args)["rows"]}

    def text(self, *args):
        return " ".join(self.warpgauge(*args).stdout.split())

    def test_a_line_has_its_samples_and_names_the_load(self):
        lines = self.lines(self.made(tile(10)))
        self.assertEqual({line: row["stall_samples"] for line, row in lines.items()},
                         {1: 0, 2: 20, 3: 600, 4: 250, 5: 100, 6: 20, 7: 10})
        self.assertEqual(lines[3]["stall_share"], 0.6)
        self.assertEqual(lines[3]["stall_reasons"], {"long_scoreboard": 540, "wait": 60})
        self.assertEqual(lines[3]["stalls"], "global memory 90% (LDG on line 2), fixed latency 10%")
        self.assertEqual(lines[3]["waits_for"], {"file": "kernel.cu", "line": 2, "offset": 0,
                                                 "opcode": "LDG", "samples": 540})
        # The same scoreboard, but the first load has been waited for.
        self.assertEqual(lines[6]["stalls"], "shared memory 100% (LDS on line 5)")
        self.assertEqual(lines[4]["stall_reasons"], {"barrier": 250})
        self.assertEqual(lines[7]["stall_reasons"], {"misc": 10})

    def test_waste_is_a_total_over_launches_and_samples_are_not_scaled(self):
        path = self.made(tile(10), launches=3)
        lines = self.lines(path)
        self.assertEqual([lines[2]["sectors"], lines[2]["excess_sectors"],
                          lines[5]["excess_wavefronts"], lines[3]["excess_wavefronts"],
                          lines[1]["local_sectors"], lines[3]["stall_samples"]],
                         [3 * 32 * WARPS, 3 * 28 * WARPS, 3 * 31 * WARPS, 0, 3 * 4 * WARPS, 600])
        metrics = self.rows(path, "--metrics", "load_efficiency,bank_conflicts")[0]["metrics"]
        self.assertEqual(metrics["load_efficiency"]["value"], 12.5)
        self.assertAlmostEqual(metrics["bank_conflicts"]["value"], 100 * 31 / 33)
        self.assertIn("all its launches", self.kernel(path, "-s", 1)["stall_note"])

    def test_waste_that_was_not_counted_is_not_zero(self):
        path = self.made([("EXIT", 1, {"warps": WARPS})])
        self.assertNotIn("excess_sectors", self.lines(path)[1])
        metrics = self.rows(path, "--metrics", "sass__excess_sectors")[0]["metrics"]
        self.assertIn("--set full", metrics["sass__excess_sectors"]["reason"])

    def test_a_load_in_the_loop_is_blamed_before_the_one_that_starts_it(self):
        code = [("LDG.E R2, [R6.64]", 1, {"raises": 0}),
                ("FADD R3, R3, R2", 2, {"awaits": 0, "long_scoreboard": 500}),
                ("LDG.E R2, [R6.64]", 3, {"raises": 0}),
                ("@P0 BRA `(.L_x_0)", 4, {}), ("EXIT", 5, {})]
        run = recordings.Recording()
        run.launch(run.kernel("k"), 0, 10**5)
        run.code("k", code)
        name, text = run.tables["listings"][0]
        run.tables["listings"][0] = name, text.replace(
            "        /*0010*/", ".L_x_0:\n        /*0010*/")
        self.assertEqual(self.lines(run.save(self.folder / "loop.wg"))[2]["waits_for"]["line"], 3)

    def test_late_samples_go_back_to_the_barrier_or_exit_that_held_the_warp(self):
        lines = self.lines(self.made([
            ("BAR.SYNC.DEFER_BLOCKING 0x0", 1, {}), ("FMUL R5, R5, R5", 2, {"wait": 5}),
            ("LDS R5, [R8]", 3, {"barrier": 200, "wait": 7}), ("@P0 EXIT", 4, {}),
            ("FMUL R5, R5, R5", 5, {"drain": 30}), ("EXIT", 6, {})], counted=False))
        self.assertEqual({line: row["stall_reasons"] for line, row in lines.items()},
                         {1: {"barrier": 200}, 2: {"wait": 5}, 3: {"wait": 7}, 4: {"drain": 30}})

    def test_a_wait_for_asynchronous_work_names_that_work(self):
        path = self.made([
            ("LDGSTS.E.128 [R1], desc[UR4][R6.64]", 1, {}), ("LDGDEPBAR", 2, {"raises": 0}),
            ("DEPBAR.LE SB0, 0x0", 3, {}), ("BAR.SYNC 0x0", 4, {"long_scoreboard": 100}),
            ("HGMMA.64x128x16.F32.BF16 R24, gdesc[UR16], R24, gsb0", 5, {"barrier": 100}),
            ("UMOV UR4, URZ", 6, {}), ("WARPGROUP.DEPBAR.LE gsb0, 0x0", 7, {"barrier": 300}),
            ("EXIT", 8, {})], counted=False,
            counters={"smsp__warps_active.sum": 100, "smsp__warps_issue_stalled_barrier.sum": 80})
        lines = self.lines(path)
        self.assertEqual(lines[4]["stalls"], "global memory 50% (LDGSTS on line 1), a barrier 50%")
        self.assertEqual(lines[7]["stalls"], "tensor cores 100% (HGMMA on line 5)")
        self.assertIn("80% of their time waiting for tensor cores (75% of this) or a barrier (25%)",
                      self.text("kernel", path))

    def test_warps_that_issue_or_could_are_no_reason_to_look(self):
        path = self.made([("FFMA R1, R1, R2, R3", 1, {"selected": 300, "not_selected": 300}),
                          ("FFMA R1, R1, R2, R3", 2, {"selected": 200, "wait": 50}),
                          ("FFMA R1, R1, R2, R3", 3, {"wait": 150}), ("EXIT", 4, {})],
                         counted=False)
        page = json.loads(self.warpgauge("kernel", path, "--format=json").stdout)
        self.assertEqual([row["line"] for row in page["lines"]], [3, 2])

    def test_a_slow_path_that_was_not_counted_still_goes_to_its_caller(self):
        run = recordings.Recording()
        first = run.launch(run.kernel("k"), 0, 0, recordings.COUNTED)
        run.code("k", [("@P0 CALL.REL.NOINC `($slow)", 1, {"warps": 0}),
                       ("EXIT", 2, {"warps": WARPS}),
                       ("DFMA R8, R8, R8, R8", None, {"warps": 0, "wait": 200}),
                       ("RET.REL.NODEC R2 `(k)", None, {"warps": 0})], first)
        name, text = run.tables["listings"][0]
        run.tables["listings"][0] = name, text.replace(
            "        /*0020*/", "        .type $slow,@function\n$slow:\n        /*0020*/")
        lines = self.lines(run.save(self.folder / "slow.wg"))
        self.assertEqual({line: row["stall_samples"] for line, row in lines.items()},
                         {1: 200, 2: 0})

    def test_it_says_why_there_are_no_counts(self):
        run = recordings.Recording()
        run.code("other", tile(), run.launch(run.kernel("other"), 0, 0, recordings.COUNTED))
        run.add("code_facts", 1, run.add("counters", "sm__inst_executed.sum", "", ""), 5, 30.0)
        path = self.made(tile(10), counted=False, run=run)
        for command in "source", "kernel":
            self.assertIn("would have taken too long", self.text(command, path, "-k", "k"))

    def test_too_few_samples_rank_nothing(self):
        path = self.made(tile(0.5))
        self.assertRegex(self.kernel(path)["stall_note"], r"^49 samples of stalls: too few")
        for command in "source", "kernel":
            self.assertIn("too few", self.text(command, path))
            self.assertNotIn("Look at", self.text(command, path))

    def test_samples_need_no_counts_and_no_lines(self):
        path = self.made([(text, None, figures) for text, _, figures in tile(10)], counted=False)
        kernel = self.kernel(path)
        self.assertEqual((kernel["by"], kernel["basis"]), ("instruction", "missing"))
        self.assertNotIn("warp_instructions", kernel["rows"][0])
        self.assertIn("Look at The instruction at 0020, with 60% of the samples: "
                      "global memory 90% (LDG at 0000), "
                      "fixed latency 10% STS [R4], R2", self.text("source", path))

    def test_another_process_keeps_its_samples(self):
        run = recordings.Recording()
        run.add("ranks", 0, 0)
        run.launch(run.kernel("k"), 0, 10**5)
        run.code("k", tile(1))
        run.add("ranks", run.add("processes", 101, 1, "app"), 1)
        path = self.made(tile(10), counted=False, run=run)
        self.assertEqual([self.kernel(path, *args)["stall_samples"]
                          for args in ((), ("--rank", 0), ("--rank", 1))], [1100, 100, 1000])

    def test_each_line_stands_above_its_machine_code(self):
        path = self.made(tile(10))
        text = self.warpgauge("source", path, "--by", "line,instruction").stdout
        self.assertRegex(text, r"_1\(\);\n.* 0010 LDL.*\n2 .*statement_2\(\);\n.* 0000 LDG")
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        rows = self.kernel(path, "--by", "line,instruction")["rows"]
        self.assertEqual([(row["line"], row["offset"]) for row in rows[:2]], [(1, 16), (2, 0)])

    def test_csv(self):
        output = self.warpgauge("source", self.made(tile(10)), "--csv").stdout
        lines = {line["line"]: line for line in csv.DictReader(io.StringIO(output))}
        self.assertEqual([lines["3"][name] for name in ("stall_samples", "waits_for_line")],
                         ["600", "2"])
        self.assertIn("global memory 90%", lines["3"]["stalls"])
        self.assertEqual(lines["2"]["excess_sectors"], str(28 * WARPS))

    def test_the_page_opens_with_the_lines_to_look_at(self):
        path = self.made(tile(10))
        page = json.loads(self.warpgauge("kernel", path, "--format=json").stdout)
        self.assertEqual([(row["line"], row["text"]) for row in page["lines"]],
                         [(line, f"statement_{line}();") for line in (3, 4, 5)])
        self.assertIn("kernel.cu:5, with 10% of the samples: the shared queue 100%; 32 times the "
                      "wavefronts needed statement_5();", self.text("kernel", path))

    def test_cold_caches_are_said_to_be(self):
        for setting, name, words in ((None, "none", "warm"), ("none", "none", "warm"),
                                     ("all", "all", "cold")):
            run = recordings.Recording()
            if setting:
                run.add("settings", "cache_control", setting)
            path = self.made(tile(), counters=recordings.roofline(10**5, 4e7), run=run)
            for command in ("kernel",), ("report", "--all"):
                self.assertIn(f"Caches {words}", self.text(*command, path))
            self.assertEqual("Caches" in self.text("report", path), setting == "all")
            report = json.loads(self.warpgauge("report", path, "--format=json").stdout)
            self.assertEqual(report["summary"]["cache_control"], name)
            self.assertEqual("warm" in report["rows"][0]["metrics"]["bytes_dram"].get("note", ""),
                             setting != "all")
