"""The checks of tests/gpu, on the recordings that they made on an H200."""

import subprocess
import sys
import unittest

from harness import ROOT

RECORDED = ROOT / "tests" / "recordings"


class RecordedChecks(unittest.TestCase):
    def check(self, script, *cases):
        result = subprocess.run([sys.executable, ROOT / "tests" / "gpu" / f"{script}.py", "check",
                                 RECORDED / script, *cases],
                                capture_output=True, text=True, check=False)
        failures = [line for line in result.stdout.splitlines() if not line.startswith("ok")]
        self.assertEqual(result.returncode, 0, "\n".join([*failures, result.stderr]))

    def test_flops_and_bytes_are_the_known_ones(self):
        self.check("counters")

    def test_derived_values_are_cuptis_own(self):
        self.check("algebra")

    def test_instruction_counts_are_the_known_ones(self):
        # That of train.py is not kept, as it holds the machine code of NVIDIA's libraries.
        self.check("instructions", "divisions", "threads", "stripped", "separate", "debug", "graph",
                   "triton")

    def test_ceilings_are_near_their_peaks_and_the_counters_agree(self):
        self.check("ceilings")

    def test_graphs_and_ranges(self):
        self.check("graphs")

    def test_samples_add_up_to_the_counters_of_launches(self):
        self.check("timeline")

    def test_frameworks_ranks_and_a_killed_program(self):
        self.check("programs")

    def test_estimates_for_public_models_are_near_the_counters_of_every_launch(self):
        self.check("models", "resnet", "lengths", "vision", "generate", "forward", "calibration")

    def test_kernels_have_their_lines_and_operators(self):
        self.check("origins")

    def test_every_function_of_note_has_samples_of_stalls(self):
        self.check("kernel", "solver", "graph", "unreplayed")

    def test_only_the_chosen_part_of_a_run_is_recorded(self):
        self.check("windows")

    def test_another_process_is_noticed_and_kept_out_of_the_estimates(self):
        self.check("sharing")

    def test_programs_print_what_they_print_natively(self):
        self.check("harmless", "native", "default")
