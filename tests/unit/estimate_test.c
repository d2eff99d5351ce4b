/* The estimator on small recordings whose answers can be worked out by hand. */
#include "analysis/estimate/coverage.h"
#include "analysis/estimate/estimate.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "store/launches.h"
#include "support/builder.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

#define BYTES "dram__bytes.sum"
#define CYCLES "sm__cycles_elapsed.sum"
#define SPAN "gpu__time_duration.sum"
#define INSTRUCTIONS "sm__inst_executed.sum"
#define TENSOR_CYCLES "sm__pipe_tensor_cycles_active.sum"
#define FMA "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
#define BF16 "sm__ops_path_tensor_src_bf16_dst_fp32.sum"
#define L1 "l1tex__t_bytes.sum"

static wg_recording *recording;
static wg_estimator *estimator;
static wg_row_totals tally;

static int set_up(void **state)
{
    (void)state;
    recording = build_recording();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    wg_estimator_free(estimator);
    wg_recording_free(recording);
    estimator = NULL;
    return 0;
}

static void timed(uint32_t class_index, int launches, int64_t nanoseconds)
{
    for (int i = 0; i < launches; i++)
        build_launch(recording, class_index, WG_TIMED, 0, nanoseconds);
}

static uint32_t measured(uint32_t class_index, wg_treatment treatment, double bytes)
{
    uint32_t launch = build_launch(recording, class_index, treatment, 0, 0);
    build_reading(recording, launch, BYTES, bytes);
    return launch;
}

/* A launch that keeps its own time. */
static uint32_t sampled(uint32_t class_index, int64_t nanoseconds, const char *counter,
                        double value)
{
    uint32_t launch = build_launch(recording, class_index, WG_TIMED, 0, nanoseconds);
    build_reading(recording, launch, counter, value);
    return launch;
}

static void fact(uint32_t class_index, const char *counter, wg_code_fact_kind kind, double value)
{
    if (wg_recording_counter(recording, counter) < 0)
        *WG_APPEND(recording->counters, recording->counter_count) =
            (wg_counter){wg_strdup(counter), wg_strdup(""), wg_strdup("")};
    *WG_APPEND(recording->code_facts, recording->code_fact_count) =
        (wg_code_fact){recording->classes[class_index].function,
                       (uint32_t)wg_recording_counter(recording, counter), kind, value};
}

static wg_coverage coverage_of_all(void)
{
    uint32_t launches[64];
    for (uint32_t i = 0; i < recording->launch_count; i++)
        launches[i] = i;
    estimator = estimator ? estimator : wg_estimator_new(recording);
    return wg_coverage_of(recording, estimator, launches, recording->launch_count);
}

/* Over the launches from `first` to before `end`. */
static wg_value total(const char *counter, uint32_t first, uint32_t end)
{
    uint32_t launches[64];
    for (uint32_t i = first; i < end; i++)
        launches[i - first] = i;
    estimator = estimator ? estimator : wg_estimator_new(recording);
    tally = wg_estimator_totals(estimator, launches, end - first);
    return tally.totals[wg_recording_counter(recording, counter)];
}

TEST(values_move_from_one_sample_to_the_next)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    timed(class, 1, 1000);
    measured(class, WG_ROTATED, 100);
    timed(class, 3, 1000);
    measured(class, WG_ROTATED, 140);
    timed(class, 2, 1000);
    assert_near(total(BYTES, 2, 5).value, 110 + 120 + 130, 0.04);
    assert_true(total(BYTES, 0, 1).value < 115 && total(BYTES, 7, 8).value > 125);
    wg_value bytes = total(BYTES, 0, 8);
    assert_near(bytes.spread, sqrt(800) / 120, 1e-6);
    assert_true(bytes.basis == WG_ESTIMATED && bytes.samples == 2 && bytes.coverage == 1);
    assert_near(tally.time.value, 8e-6, 1e-15);
    assert_true(tally.time.basis == WG_ESTIMATED && tally.time.error > 0);
}

TEST(a_steady_rise_is_followed_beyond_the_last_sample)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    for (int i = 0; i < 40; i++) {
        timed(class, 1, 5000);
        if (i % 5 == 0 && i < 30)
            build_reading(recording, (uint32_t)i, BYTES, 100 + 10 * i);
    }
    wg_value bytes = total(BYTES, 0, 40);
    assert_near(bytes.value, 40 * 100 + 10 * 39 * 20, 0.02);
    assert_int_equal(bytes.caveats, WG_CAVEAT_DRIFT);
}

TEST(samples_that_agree_give_an_exact_total_whatever_the_times)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_SHAPE);
    sampled(class, 100000, FMA, 3e9 + 1);
    sampled(build_class(recording, "k", WG_CLASS_SHAPE), 120000, FMA, 7);
    for (int i = 0; i < 20; i++)
        timed(class, 1, 90000 + 2500 * i);
    sampled(class, 101000, FMA, 3e9 + 1);
    wg_value operations = total(FMA, 2, 23);
    assert_true(operations.value == 21 * (3e9 + 1) && operations.spread == 0);
    assert_true(operations.error > 0 && operations.error < 0.005);
}

TEST(a_row_is_measured_if_every_launch_has_its_own_reading)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    sampled(class, 5000, BYTES, 10);
    sampled(class, 9000, BYTES, 30);
    timed(class, 1, 9000);
    wg_value bytes = total(BYTES, 0, 2);
    assert_true(bytes.value == 40 && bytes.basis == WG_MEASURED && bytes.error == 0);
    assert_true(bytes.samples == 2 && tally.time.basis == WG_MEASURED);
    assert_int_equal(total(BYTES, 0, 3).basis, WG_ESTIMATED);
}

TEST(the_error_grows_as_samples_disagree)
{
    for (int kernel = 0; kernel < 2; kernel++) {
        uint32_t class = build_class(recording, kernel ? "noisy" : "calm", WG_CLASS_CONTEXT);
        for (int i = 0; i < 6; i++) {
            sampled(class, 100000, BYTES, 1e9 * (1 + (i % 2 ? 1 : -1) * (kernel ? 0.3 : 0.003)));
            timed(class, 4, 100000);
        }
    }
    wg_value calm = total(BYTES, 0, 30), noisy = total(BYTES, 30, 60);
    assert_true(calm.error > 0.005 && calm.error < 0.02);
    assert_true(noisy.error > 0.1 && noisy.error < 0.6);
    assert_near(noisy.value, 30e9, noisy.error);
}

TEST(a_replayed_launch_is_exact_and_has_no_spread)
{
    uint32_t launch = measured(build_class(recording, "k", WG_CLASS_CONTEXT), WG_REPLAYED, 123);
    build_reading(recording, launch, SPAN, 5000);
    wg_value bytes = total(BYTES, 0, 1);
    assert_true(bytes.value == 123 && bytes.basis == WG_MEASURED && isnan(bytes.spread));
    assert_near(tally.time.value, 5e-6, 0);
}

TEST(elapsed_cycles_are_scaled_to_the_traced_time)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    timed(class, 1, 10000);
    uint32_t launch = measured(class, WG_ROTATED, 1);
    build_reading(recording, launch, SPAN, 35000);
    build_reading(recording, launch, CYCLES, 70000);
    wg_value cycles = total(CYCLES, 0, 2);
    assert_near(cycles.value, 40000, 1e-15);
    assert_true(cycles.caveats & WG_CAVEAT_RESCALED);
}

TEST(cycles_of_an_untimed_pass_follow_the_recorded_clock)
{
    static const char rate[] = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
    *WG_APPEND(recording->clocks, recording->clock_count) = (wg_clock){.sm_mhz = 1500};
    build_constant(recording, CYCLES ".peak_sustained", 100);
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    timed(class, 1, 10000);
    build_reading(recording, measured(class, WG_ROTATED, 1), SPAN, 35000);
    uint32_t later = build_launch(recording, class, WG_ROTATED, 0, 0);
    build_reading(recording, later, CYCLES, 9e6);
    build_reading(recording, later, rate, 20);
    for (size_t i = 0; i < recording->reading_count; i++)
        recording->readings[i].sample = 0;
    assert_near(total(CYCLES, 0, 1).value, 10000 * 1.5 * 100, 1e-15);
    assert_int_equal(total(rate, 0, 3).basis, WG_MISSING);
}

TEST(other_launches_scale_by_threads_if_their_time_agrees_and_else_by_time)
{
    sampled(build_class(recording, "k", WG_CLASS_CONTEXT), 100000, BYTES, 5e7);
    static const struct {
        uint32_t blocks;
        int64_t nanoseconds;
        double bytes;
    } others[] = {{1, 110000, 5e7}, {4, 380000, 2e8}, {1, 300000, 1.5e8}, {4, 50000, 2.5e7}};
    for (uint32_t i = 0; i < WG_COUNT(others); i++) {
        timed(build_class(recording, "k", WG_CLASS_CONTEXT), 1, others[i].nanoseconds);
        build_blocks(recording, (uint32_t)i + 1, others[i].blocks);
    }
    for (uint32_t i = 0; i < WG_COUNT(others); i++) {
        wg_value bytes = total(BYTES, i + 1, i + 2);
        assert_near(bytes.value, others[i].bytes, 1e-12);
        assert_int_equal(bytes.caveats, WG_CAVEAT_BORROWED | (i < 2 ? 0 : WG_CAVEAT_UNSAMPLED));
    }
    assert_true(total(BYTES, 3, 4).error > total(BYTES, 1, 2).error);
}

TEST(a_launch_far_longer_than_any_sample_has_no_value)
{
    sampled(build_class(recording, "k", WG_CLASS_CONTEXT), 4000, BYTES, 1e4);
    timed(build_class(recording, "k", WG_CLASS_CONTEXT), 1, 996000);
    assert_contains(total(BYTES, 1, 2).reason, "far longer");
    assert_near(total(BYTES, 0, 2).coverage, 0.004, 1e-12);
    assert_near(coverage_of_all().complete, 0.004, 1e-12);
}

TEST(another_process_and_unchosen_launches_get_no_estimate)
{
    sampled(build_class(recording, "k", WG_CLASS_CONTEXT), 4000, BYTES, 1e4);
    timed(build_class(recording, "k", WG_CLASS_OTHER), 1, 4000);
    build_process(recording, 2, "another rank");
    timed(build_class(recording, "k", WG_CLASS_CONTEXT), 1, 4000);
    assert_contains(total(BYTES, 1, 2).reason, "not chosen");
    assert_int_equal(total(BYTES, 2, 3).basis, WG_MISSING);
}

TEST(a_lone_outlier_is_not_more_work_but_a_lasting_change_is)
{
    for (int kernel = 0; kernel < 2; kernel++) {
        uint32_t class = build_class(recording, kernel ? "jump" : "outlier", WG_CLASS_CONTEXT);
        sampled(class, 100000, BYTES, 1000);
        timed(class, 9, 100000);
        timed(class, 1, 500000);
        timed(class, 9, kernel ? 500000 : 100000);
    }
    assert_near(total(BYTES, 0, 20).value, 20000, 0);
    assert_int_equal(total(BYTES, 10, 11).caveats, WG_CAVEAT_UNSAMPLED);
    wg_value jump = total(BYTES, 20, 40);
    assert_near(jump.value, 60000, 1e-12);
    assert_int_equal(jump.caveats, WG_CAVEAT_DRIFT | WG_CAVEAT_UNSAMPLED);
}

TEST(a_launch_that_shared_the_gpu_did_no_more_work)
{
    uint32_t classes[] = {build_class(recording, "a", WG_CLASS_CONTEXT),
                          build_class(recording, "b", WG_CLASS_CONTEXT)};
    for (uint32_t i = 0; i < 20; i++) {
        bool alone = i < 2;
        build_launch(recording, classes[i % 2], WG_TIMED, 1000000L * (alone ? i : i / 2 * 2),
                     alone ? 100000 : 200000);
        wg_launch_configure(&recording->launches[i], recording, NULL,
                            &(wg_launch_config){*wg_launch_shape(recording, i), i % 2});
        if (alone)
            build_reading(recording, i, BYTES, 1000);
    }
    assert_near(total(BYTES, 0, 20).value, 20000, 0);
    assert_near(tally.time.value, 3.8e-3, 1e-12);
}

TEST(a_rare_counter_follows_the_instructions_read_with_it)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_SHAPE);
    build_reading(recording, sampled(class, 100000, INSTRUCTIONS, 1000), L1, 64000);
    sampled(class, 200000, INSTRUCTIONS, 3000);
    timed(class, 1, 200000);
    /* Its own instructions are a tenth too many, and must not count as a sample of them. */
    uint32_t counted = build_launch(recording, class, WG_COUNTED, 0, 0);
    build_reading(recording, counted, INSTRUCTIONS, 1100);
    build_reading(recording, counted, FMA, 2200);
    assert_near(total(L1, 1, 2).value, 192000, 1e-12);
    assert_near(total(FMA, 1, 2).value, 6000, 1e-12);
    assert_near(total(FMA, 2, 3).value, 2 * total(INSTRUCTIONS, 2, 3).value, 1e-12);
    assert_int_equal(total(FMA, 3, 4).basis, WG_MEASURED);
    wg_value instructions = total(INSTRUCTIONS, 3, 4);
    assert_true(instructions.basis == WG_ESTIMATED && instructions.samples == 2);
    assert_near(tally.time.value, 110e-6, 1e-12);
}

TEST(tensor_operations_follow_tensor_cycles)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    sampled(class, 100000, TENSOR_CYCLES, 3000);
    sampled(class, 100000, TENSOR_CYCLES, 3100);
    uint32_t counted = build_launch(recording, class, WG_COUNTED, 0, 0);
    build_reading(recording, counted, TENSOR_CYCLES, 3000);
    build_reading(recording, counted, BF16, 3000 * 1024);
    fact(class, BF16, WG_FACT_PER_TENSOR_CYCLE, 999);
    uint32_t uncounted = build_class(recording, "uncounted", WG_CLASS_CONTEXT);
    sampled(uncounted, 100000, TENSOR_CYCLES, 10);
    fact(uncounted, BF16, WG_FACT_PER_TENSOR_CYCLE, 512);
    fact(uncounted, BF16, WG_FACT_MAY_WAIT, 0);
    assert_near(total(BF16, 0, 3).value, 9100 * 1024, 0);
    wg_value by_fact = total(BF16, 3, 4);
    assert_true(by_fact.value == 5120 && by_fact.basis == WG_ESTIMATED);
    assert_near(by_fact.error, 0.01, 0.25);
}

TEST(facts_give_zeros_and_the_lowest_reason)
{
    static const char *const names[] = {"integer", "waits", "slow", "counted"};
    for (uint32_t i = 0; i < WG_COUNT(names); i++) {
        sampled(build_class(recording, names[i], WG_CLASS_CONTEXT), 1000L * (i + 1), BYTES, 1);
        fact(i, FMA, WG_FACT_UNKNOWN_CODE, 0);
    }
    fact(0, FMA, WG_FACT_ZERO, 0);
    fact(1, FMA, WG_FACT_TOO_SLOW, 20);
    fact(1, FMA, WG_FACT_MAY_WAIT, 0);
    fact(2, FMA, WG_FACT_TOO_SLOW, 75);
    build_reading(recording, 3, FMA, 8);
    wg_value zero = total(FMA, 0, 1);
    assert_true(zero.value == 0 && zero.basis == WG_MEASURED && zero.coverage == 1);
    assert_contains(total(FMA, 1, 2).reason, "could hang");
    assert_contains(total(FMA, 2, 3).reason, "about 75 s; record with --instructions");
    assert_null(total(FMA, 3, 4).reason);
    wg_coverage coverage = coverage_of_all();
    assert_near(coverage.complete, 0.5, 1e-12);
    assert_near(coverage.partial, 0.5, 1e-12);
    assert_near(coverage.gaps[WG_GAP_WAITS], 0.2, 1e-12);
    assert_near(coverage.gaps[WG_GAP_SLOW], 0.3, 1e-12);
}

TEST(every_launch_explains_the_counters_that_it_lacks)
{
    build_setting(recording, "sampling", "every launch");
    sampled(build_class(recording, "k", WG_CLASS_CONTEXT), 1000, BYTES, 1);
    fact(build_class(recording, "unused", WG_CLASS_CONTEXT), L1, WG_FACT_ZERO, 0);
    assert_contains(total(L1, 0, 1).reason, "--every-launch");
    assert_near(coverage_of_all().gaps[WG_GAP_EVERY_LAUNCH], 1, 0);
}

TEST(bytes_of_a_replay_give_way_to_those_of_other_samples)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_CONTEXT);
    build_reading(recording, measured(class, WG_REPLAYED, 7e6), L1, 300);
    timed(class, 3, 10000);
    measured(class, WG_ROTATED, 1e6);
    wg_value bytes = total(BYTES, 0, 5);
    assert_true(bytes.value == 5e6 && !bytes.caveats);
    assert_near(total(L1, 0, 5).value, 1500, 0);
}

TEST(an_untimed_launch_takes_the_time_of_those_that_follow_the_same_launches)
{
    uint32_t class = build_class(recording, "k", WG_CLASS_SHAPE);
    uint32_t before[] = {build_class(recording, "small", WG_CLASS_SHAPE),
                         build_class(recording, "large", WG_CLASS_SHAPE)};
    for (int i = 0; i < 12; i++) {
        bool large = i % 4 == 1;
        timed(before[large], 1, 1000);
        build_launch(recording, class, i == 5 ? WG_ROTATED : WG_TIMED, 0, large ? 900000 : 30000);
    }
    estimator = wg_estimator_new(recording);
    assert_near(wg_estimator_duration(estimator, 11), 900000, 0);
}

TEST(a_long_row_is_the_sum_of_its_launches)
{
    enum { LAUNCHES = 6000 };
    static const char level[] = "l1tex__t_sector_hit_rate.pct";
    uint64_t random = 3;
    uint32_t classes[] = {build_class(recording, "a", WG_CLASS_CONTEXT),
                          build_class(recording, "b", WG_CLASS_CONTEXT)};
    static uint32_t all[LAUNCHES];
    for (uint32_t i = 0; i < LAUNCHES; i++) {
        uint32_t class = classes[wg_random(&random) % 2];
        all[i] = i;
        if (wg_random(&random) % 500) {
            timed(class, 1, 10000 + (int64_t)(wg_random(&random) % 3000));
            continue;
        }
        measured(class, WG_ROTATED, 1000 * (1 + wg_random_unit(&random)));
        build_reading(recording, i, SPAN, 30000);
        build_reading(recording, i, level, 100 * wg_random_unit(&random));
        build_reading(recording, i, CYCLES, 50000 * (1 + wg_random_unit(&random)));
    }
    for (int k = 0; k < 3; k++) {
        const char *counter = k == 0 ? BYTES : k == 1 ? CYCLES : level;
        double sum = 0;
        double weighted = 0;
        for (uint32_t i = 0; i < LAUNCHES; i++) {
            double value = total(counter, i, i + 1).value;
            sum += value;
            weighted += value * tally.time.value;
        }
        tally = wg_estimator_totals(estimator, all, LAUNCHES);
        int index = wg_recording_counter(recording, counter);
        assert_near(tally.totals[index].value, sum, 1e-12);
        if (counter == level)
            assert_near(tally.means[index], weighted / tally.time.value, 1e-12);
    }
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

TEST(quantiles_equal_those_of_a_sorted_copy)
{
    uint64_t random = 5;
    for (int round = 0; round < 2000; round++) {
        double values[41];
        double sorted[41];
        size_t gaps = 1 + wg_random(&random) % 40;
        for (size_t i = 0; i <= gaps; i++)
            values[i] = sorted[i] = (double)(wg_random(&random) % (round % 2 ? 4 : 1000));
        qsort(sorted, gaps + 1, sizeof *sorted, ascending);
        double share = wg_random_unit(&random);
        double place = share * (double)gaps;
        size_t rank = (size_t)place;
        assert_near(wg_quantile(values, gaps + 1, share),
                    sorted[rank] + (sorted[rank + 1] - sorted[rank]) * (place - (double)rank),
                    1e-12);
    }
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(values_move_from_one_sample_to_the_next),
        CASE(a_steady_rise_is_followed_beyond_the_last_sample),
        CASE(samples_that_agree_give_an_exact_total_whatever_the_times),
        CASE(a_row_is_measured_if_every_launch_has_its_own_reading),
        CASE(the_error_grows_as_samples_disagree),
        CASE(a_replayed_launch_is_exact_and_has_no_spread),
        CASE(elapsed_cycles_are_scaled_to_the_traced_time),
        CASE(cycles_of_an_untimed_pass_follow_the_recorded_clock),
        CASE(other_launches_scale_by_threads_if_their_time_agrees_and_else_by_time),
        CASE(a_launch_far_longer_than_any_sample_has_no_value),
        CASE(another_process_and_unchosen_launches_get_no_estimate),
        CASE(a_lone_outlier_is_not_more_work_but_a_lasting_change_is),
        CASE(a_launch_that_shared_the_gpu_did_no_more_work),
        CASE(a_rare_counter_follows_the_instructions_read_with_it),
        CASE(tensor_operations_follow_tensor_cycles),
        CASE(facts_give_zeros_and_the_lowest_reason),
        CASE(every_launch_explains_the_counters_that_it_lacks),
        CASE(bytes_of_a_replay_give_way_to_those_of_other_samples),
        CASE(an_untimed_launch_takes_the_time_of_those_that_follow_the_same_launches),
        CASE(a_long_row_is_the_sum_of_its_launches),
        CASE(quantiles_equal_those_of_a_sorted_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
