/* The scheduler and the estimator together, against launches whose counters are all known. Each
 * program's line of output has its cost and its errors. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "support/test.h"
#include "support/verdict.h"

#include <math.h>
#include <stdlib.h>

enum { SEEDS = 3, RELAX = 4, ATTENTION = 41 };

static sim_verdict result;

static int tear_down(void **state)
{
    (void)state;
    free(result.rows);
    result.rows = NULL;
    return 0;
}

static void judge_with(sim_program program, sim_options options)
{
    free(result.rows);
    result = sim_judge(program, options);
}

static void judge(sim_program program, const sim_chip *chip, uint64_t seed)
{
    judge_with(program, (sim_options){.chip = chip, .seed = seed});
}

/* L1 bytes rest on few samples, so only their sum is held to the limit. */
static void assert_right(double summed, double worst, double coverage)
{
    for (size_t m = 0; m < METRICS; m++) {
        assert_true(result.summed[m] <= summed);
        assert_true(m == METRIC_L1 || result.worst[m] <= worst);
    }
    assert_true(result.coverage >= coverage);
}

static void assert_costs_under(double seconds)
{
    assert_true(result.run.overhead < seconds);
}

TEST(resnet_is_right)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        judge(sim_resnet(60), &sim_gh100, seed);
        assert_right(0.02, 0.05, 0.99);
        assert_costs_under(2.4);
    }
}

TEST(varying_lengths_are_right)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        judge(sim_lengths(seed), &sim_gh100, seed);
        assert_right(0.04, 0.1, 0.98);
        assert_costs_under(5.8);
    }
}

TEST(the_solver_is_right)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        judge(sim_solver(2000), &sim_gh100, seed);
        assert_right(0.02, 0.1, 0.999);
        assert_costs_under(0.4);
        /* Its instructions depend on the data, and its L1 bytes do not. */
        const sim_row *relax = &result.rows[RELAX];
        assert_near(relax->values[METRIC_L1].value, relax->truths[METRIC_L1], 0.001);
    }
}

TEST(other_models_are_right)
{
    judge(sim_train(50), &sim_gh100, 0);
    assert_right(0.02, 0.15, 0.99);
    assert_near(result.summed[METRIC_TENSOR] + 1, 1, 1e-9);
    assert_costs_under(1.5);
    /* The last product, with 2% of the time, runs once. Small kernels' bytes are mostly noise. */
    judge(sim_forward_pass(36), &sim_gh100, 0);
    assert_right(0.05, 0.4, 0.975);
    assert_costs_under(0.5);
}

TEST(a_growing_cache_is_followed)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        judge(sim_generation(), &sim_gh100, seed);
        assert_right(0.02, 0.5, 0.98);
        assert_costs_under(1.4);
        /* Attention's bytes rise steeply once the cache outgrows the L2. */
        const sim_row *attention = &result.rows[ATTENTION];
        assert_near(attention->values[METRIC_DRAM].value, attention->truths[METRIC_DRAM], 0.06);
    }
}

TEST(a_chip_with_no_streamed_counters_is_sampled_too)
{
    judge(sim_resnet(60), &sim_other_chip, 0);
    assert_right(0.03, 0.15, 0.99);
    assert_costs_under(3.8);
    judge(sim_solver(2000), &sim_other_chip, 0);
    assert_right(0.03, 0.15, 0.999);
    assert_costs_under(0.6);
    /* Many of its products come in one step only, which is too soon over for two passes. */
    judge(sim_lengths(0), &sim_other_chip, 0);
    assert_true(result.summed[METRIC_DRAM] < 0.1 && result.summed[METRIC_INSTRUCTIONS] < 0.15);
    assert_true(result.coverage > 0.75);
    assert_costs_under(6);
}

/* As with --set full. */
TEST(many_passes_are_not_gone_through_again_and_again)
{
    sim_chip chip = sim_gh100;
    while (chip.pass_count < 14)
        chip.passes[chip.pass_count++] = (sim_pass){{.group = 3}, 0, 0.06};
    chip.passes[2].counters = sim_gh100.passes[0].counters;
    chip.passes[13].counters = 1U << SIM_WRITE_BACK;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        judge(sim_solver(2000), &chip, seed);
        assert_right(0.02, 0.1, 0.999);
        assert_true(result.run.steps <= chip.pass_count);
        judge(sim_resnet(60), &chip, seed);
        assert_right(0.02, 0.1, 0.99);
        assert_true(result.run.steps <= (size_t)3 * chip.pass_count);
        judge(sim_generation(), &chip, seed);
        assert_right(0.04, 0.5, 0.97);
    }
}

TEST(errors_are_calibrated)
{
    double *errors[METRICS + 1] = {0}; /* the last has all the others */
    size_t counts[METRICS + 1] = {0}, inside[METRICS] = {0};
    sim_program programs[] = {sim_resnet(60), sim_lengths(SEEDS), sim_train(50),
                              sim_forward_pass(36), sim_generation()};
    for (size_t i = 0; i < WG_COUNT(programs); i++) {
        judge(programs[i], &sim_gh100, SEEDS);
        for (const sim_row *row = result.rows; row < result.rows + result.row_count; row++) {
            for (size_t m = 0; m < METRICS; m++) {
                wg_value value = row->values[m];
                if (value.basis != WG_ESTIMATED || row->truths[m] == 0)
                    continue;
                *WG_APPEND(errors[m], counts[m]) = value.error;
                *WG_APPEND(errors[METRICS], counts[METRICS]) = value.error;
                inside[m] += fabs(value.value - row->truths[m]) <= value.error * value.value;
            }
        }
    }
    for (size_t m = 0; m < METRICS; m++) {
        double held = (double)inside[m] / (double)counts[m];
        double median = wg_quantile(errors[m], counts[m], 0.5);
        print_message("%s: %.0f%% of %zu inside, median error %.1f%%\n", sim_metric_names[m],
                      100 * held, counts[m], 100 * median);
        /* Many of the kernels are products that run in a step or two, and have two or three
         * samples. */
        assert_true(held >= 0.85 && median < (m == METRIC_DRAM ? 0.08 : 0.05));
        free(errors[m]);
    }
    double median = wg_quantile(errors[METRICS], counts[METRICS], 0.5);
    print_message("all: median error %.1f%%\n", 100 * median);
    assert_true(median < 0.05);
    free(errors[METRICS]);
}

TEST(every_launch_is_measured)
{
    sim_chip streamed = {.passes = {sim_gh100.passes[0]}, .pass_count = 1};
    judge_with(sim_train(6), (sim_options){.chip = &streamed, .sampling = WG_SAMPLE_EVERY_LAUNCH});
    assert_int_equal(result.run.samples, 2700);
    assert_int_equal(result.run.steps, 2700 / 256);
    for (size_t i = 0; i < result.row_count; i++)
        assert_int_equal(result.rows[i].values[METRIC_INSTRUCTIONS].basis, WG_MEASURED);
}

TEST(every_class_is_counted_on_request)
{
    judge_with(sim_train(6), (sim_options){.chip = &sim_gh100, .count_every_class = true});
    assert_true(result.worst[METRIC_FLOPS] < 0.005 && result.run.counts > 70);
}

TEST(kernels_that_run_once_get_their_bytes)
{
    sim_program program = {0};
    for (uint32_t function = 0; function < 150; function++)
        sim_add(&program, function, 100, 1e4 * (function + 1), 1e5);
    judge(program, &sim_gh100, 0);
    for (size_t i = 0; i < result.row_count; i++)
        assert_int_equal(result.rows[i].values[METRIC_DRAM].basis, WG_MEASURED);
    assert_costs_under(0.4);
}

/* As examples/growth.cu. The first kernel's work grows tenfold, steadily or in a late jump. */
static sim_program growth(int steps, bool jumps, bool has_arguments)
{
    sim_program program = {0};
    for (int step = 0; step < steps; step++) {
        int rows = !jumps ? 40 + 360 * step / (steps - 1) : 5 * step < 3 * steps ? 40 : 400;
        for (uint32_t function = 0; function < 2; function++, rows = 40) {
            sim_launch *launch =
                sim_add(&program, function, 1024, 262.0 * rows, 3000 + 262.0 * rows);
            launch->values[SIM_INSTRUCTIONS] += 250000;
            launch->values[SIM_L1] += 1 << 20;
            launch->arguments = has_arguments ? (uint64_t)rows : 0;
        }
    }
    return program;
}

TEST(growing_work_is_followed)
{
    for (int steps = 1000; steps <= 20000; steps *= 20) {
        for (int kind = 0; kind < 4; kind++) {
            judge(growth(steps, kind & 1, kind & 2), &sim_gh100, 0);
            assert_right(0.03, 0.03, 1);
            assert_true(kind || result.rows[0].values[METRIC_DRAM].caveats & WG_CAVEAT_DRIFT);
            assert_false(result.rows[1].values[METRIC_DRAM].caveats & WG_CAVEAT_DRIFT);
        }
    }
}

/* Four functions, each of which takes a millisecond longer in one step out of 28. */
static sim_program with_long_launches(bool same_step, bool more_work)
{
    sim_program program = {0};
    for (uint32_t step = 0; step < 1000; step++) {
        for (uint32_t function = 0; function < 4; function++) {
            bool is_long = step % 28 == 27 - (same_step ? 0 : 7 * function);
            double nanoseconds = is_long ? 1.05e6 : 5e4;
            sim_add(&program, function, 100, more_work ? nanoseconds : 5e4, nanoseconds);
        }
    }
    return program;
}

TEST(launches_that_are_held_up_do_no_more_work)
{
    judge(with_long_launches(false, false), &sim_gh100, 0);
    assert_right(0.01, 0.01, 1);
}

TEST(steps_with_more_work_are_not_taken_to_be_held_up)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        judge(with_long_launches(seed % 2, true), &sim_gh100, seed);
        if (seed % 2)
            assert_right(0.05, 0.05, 1);
        /* Scattered, and with no sample among them, they cannot be told from delays. */
        for (const sim_row *row = result.rows; row < result.rows + result.row_count; row++) {
            wg_value bytes = row->values[METRIC_DRAM];
            assert_true(fabs(row->truths[METRIC_DRAM] / bytes.value - 1) < 0.02 + bytes.error);
        }
    }
}

TEST(a_further_step_of_a_steady_program_costs_little)
{
    for (int model = 0; model < 2; model++) {
        judge(model ? sim_resnet(60) : sim_solver(2000), &sim_gh100, 0);
        sim_result start = result.run;
        judge(model ? sim_resnet(600) : sim_solver(40000), &sim_gh100, 0);
        assert_true(result.run.overhead - start.overhead <
                    0.005 * (result.run.native - start.native));
    }
}

TEST(a_long_run_is_sampled_to_its_end)
{
    sim_program program = {0};
    for (int i = 0; i < 60000; i++)
        sim_add(&program, 0, 100, i < 40000 ? 1e6 : 2e6, 1e7);
    judge(program, &sim_gh100, 0);
    assert_true(result.summed[METRIC_DRAM] < 0.05);
    assert_costs_under(0.005 * result.run.native);
}

TEST(a_long_kernel_is_counted_once_unless_that_takes_minutes)
{
    for (int dense = 0; dense < 2; dense++) {
        sim_program program = {0};
        for (int i = 0; i < 6; i++)
            sim_add(&program, 0, 1000, dense ? 2e9 : 1e8, 5e8);
        judge(program, &sim_gh100, 0);
        assert_int_equal(result.run.counts, !dense);
        assert_costs_under(dense ? 0.5 : 10);
        assert_true(result.summed[METRIC_L1] == 0);
    }
}

TEST(a_kernel_that_was_tried_on_little_data_is_not_counted_blindly)
{
    for (int tries = 1; tries < 12; tries++) {
        sim_program program = {0};
        for (int i = 0; i < tries + 6; i++)
            sim_add(&program, 0, 1000, i < tries ? 1e4 : 1e10, i < tries ? 1e4 : 1e10)->arguments =
                i < tries;
        judge(program, &sim_gh100, 0);
        assert_costs_under(1);
    }
}

TEST(a_million_tiny_launches_cost_little)
{
    sim_program program = {0};
    for (uint32_t i = 0; i < 1000000; i++)
        sim_add(&program, i % 3, 1, 10, 1500);
    judge(program, &sim_gh100, 0);
    assert_right(0.01, 0.01, 1);
    assert_costs_under(0.4);
}

TEST(functions_may_come_late_and_stop_coming)
{
    sim_program program = {0};
    for (uint32_t phase = 0; phase < 10; phase++)
        for (uint32_t i = 0; i < 60; i++)
            sim_add(&program, 2 * phase + i % 2, 100, 1e4 * (phase + 1), 1e5);
    judge(program, &sim_gh100, 0);
    assert_right(0.01, 0.01, 1);
}

TEST(shapes_and_orders_that_never_settle_are_right)
{
    uint64_t random = 1;
    for (int order = 0; order < 2; order++) {
        sim_program program = {0};
        for (uint32_t i = 0; i < 30000; i++) {
            uint32_t function = order ? (uint32_t)(wg_random(&random) % 30) : i % 3;
            uint32_t blocks =
                1000 + (order ? 5000 * function : (uint32_t)(wg_random(&random) % 100000));
            sim_add(&program, function, blocks, 2.0 * blocks, 2e3 + 2.0 * blocks);
        }
        judge(program, &sim_gh100, 0);
        assert_right(0.01, 0.02, 0.99);
        assert_costs_under(2);
    }
}

TEST(endless_new_kernels_cost_a_bounded_amount)
{
    sim_program program = {0};
    for (uint32_t i = 0; i < 60000; i++)
        sim_add(&program, i / 10, 100, 1e4, 1e4);
    judge(program, &sim_gh100, 0);
    assert_costs_under(8.5);
}

/* Any number of passes, in groups of any length. The simulation checks each decision. */
TEST(random_programs_get_only_their_own_values)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        uint64_t random = seed;
        sim_chip chip = seed % 2 ? sim_gh100 : sim_other_chip;
        for (uint64_t more = wg_random(&random) % 20; more-- > 0;)
            chip.passes[chip.pass_count++] =
                (sim_pass){{.group = 3}, more ? 0 : 1U << SIM_WRITE_BACK, 0.025};
        sim_program program = {0};
        while (program.count < 3000) {
            uint64_t first = wg_random(&random) % 200;
            uint64_t period = 1 + wg_random(&random) % (seed % 3 ? 6 : 150);
            for (uint64_t i = wg_random(&random) % (40 * period); i-- > 0;)
                sim_add(&program, (uint32_t)(first + i % period), 100,
                        1e3 * (double)(1 + first + i % period), 1e5);
        }
        judge_with(program, (sim_options){
                                .chip = &chip, .seed = seed, .loss_share = seed % 4 < 2 ? 0 : 0.2});
        assert_true(result.run.samples > 0);
        for (const sim_row *row = result.rows; row < result.rows + result.row_count; row++)
            for (size_t m = 0; m < METRICS; m++)
                if (row->values[m].basis != WG_MISSING)
                    assert_near(row->values[m].value, row->truths[m], 0.05);
    }
}

#define CASE(test) cmocka_unit_test_teardown(test, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(resnet_is_right),
        CASE(varying_lengths_are_right),
        CASE(the_solver_is_right),
        CASE(other_models_are_right),
        CASE(a_growing_cache_is_followed),
        CASE(a_chip_with_no_streamed_counters_is_sampled_too),
        CASE(many_passes_are_not_gone_through_again_and_again),
        CASE(errors_are_calibrated),
        CASE(every_launch_is_measured),
        CASE(every_class_is_counted_on_request),
        CASE(kernels_that_run_once_get_their_bytes),
        CASE(growing_work_is_followed),
        CASE(launches_that_are_held_up_do_no_more_work),
        CASE(steps_with_more_work_are_not_taken_to_be_held_up),
        CASE(a_further_step_of_a_steady_program_costs_little),
        CASE(a_long_run_is_sampled_to_its_end),
        CASE(a_long_kernel_is_counted_once_unless_that_takes_minutes),
        CASE(a_kernel_that_was_tried_on_little_data_is_not_counted_blindly),
        CASE(a_million_tiny_launches_cost_little),
        CASE(functions_may_come_late_and_stop_coming),
        CASE(shapes_and_orders_that_never_settle_are_right),
        CASE(endless_new_kernels_cost_a_bounded_amount),
        CASE(random_programs_get_only_their_own_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
