/* Times 1,000 definitions over 10,000 rows, beside a baseline that has SQLite compute the same
 * formulas, and then `metrics` and `explain`. Needs no GPU. After `make check`:
 *
 *     build/metric_scale build/warpgauge
 *
 * Cases are interleaved, and the medians are printed. */
#include "base/quantile.h"
#include "support/rig.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFINITIONS = 1000, ROWS = 10000, ROUNDS = 5 };

/* Four operations on two counters and two constants. */
#define FORMULA "(%s * %d + %s) / (%s + %d)"

static char *warpgauge;
static double totals[2];

static double bytes_of(uint32_t row, int level)
{
    return 1000.0 * level + row;
}

static bool evaluate(void)
{
    rig r = rig_new();
    uint32_t class_index = build_class(r.recording, "kernel", WG_CLASS_CONTEXT);
    for (uint32_t row = 0; row < ROWS; row++) {
        build_launch(r.recording, class_index, WG_REPLAYED, row * INT64_C(2000), 0);
        build_reading(r.recording, row, "gpu__time_duration.sum", 1000);
        build_reading(r.recording, row, "dram__bytes.sum", bytes_of(row, 1));
        build_reading(r.recording, row, "lts__t_bytes.sum", bytes_of(row, 2));
    }
    for (int i = 1; i <= DEFINITIONS; i++) {
        char *text = wg_format("d%d=" FORMULA, i, "bytes_dram", i, "bytes_l2", "bytes_l2", i);
        rig_define(&r, text);
        free(text);
    }
    bool ran = rig_run(&r);
    totals[0] = 0;
    for (uint32_t row = 0; ran && row < ROWS; row++) {
        wg_evaluator_row(r.evaluator, &r.launches[row], 1);
        for (size_t i = 0; i < r.column_count; i++)
            totals[0] += wg_evaluator_value(r.evaluator, r.columns[i].metric).value.value;
    }
    rig_free(&r);
    return ran;
}

static bool query(void)
{
    char *sql = wg_format("WITH RECURSIVE t(a, b) AS (SELECT %f, %f UNION ALL "
                          "SELECT a + 1, b + 1 FROM t LIMIT %d) SELECT 0",
                          bytes_of(0, 1), bytes_of(0, 2), ROWS);
    for (int i = 1; i <= DEFINITIONS; i++)
        wg_append(&sql, ", " FORMULA, "a", i, "b", "b", i);
    wg_append(&sql, " FROM t");
    sqlite3 *db = NULL;
    sqlite3_stmt *rows = NULL;
    bool ran = !sqlite3_open(":memory:", &db) && !sqlite3_prepare_v2(db, sql, -1, &rows, NULL);
    totals[1] = 0;
    while (ran && sqlite3_step(rows) == SQLITE_ROW)
        for (int i = 1; i <= DEFINITIONS; i++)
            totals[1] += sqlite3_column_double(rows, i);
    sqlite3_finalize(rows);
    sqlite3_close(db);
    free(sql);
    return ran && fabs(totals[0] - totals[1]) <= 1e-9 * totals[1];
}

static bool command(const char *name, const char *argument)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    char *argv[] = {warpgauge, (char *)name, (char *)argument, NULL};
    pid_t child = 0;
    int status = 1;
    if (posix_spawn(&child, warpgauge, &actions, NULL, argv, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static bool search(void)
{
    return command("metrics", "sector");
}

static bool explain(void)
{
    return command("explain", "sm__throughput.avg.pct_of_peak_sustained_elapsed");
}

int main(int argc, char **argv)
{
    static struct {
        const char *title;
        bool (*run)(void);
        double seconds[ROUNDS];
    } cases[] = {
        {.title = "parse and evaluate", .run = evaluate},
        {.title = "the same in SQLite, with no basis or spread (baseline)", .run = query},
        {.title = "metrics sector", .run = search},
        {.title = "explain sm__throughput", .run = explain},
    };
    if (argc != 2) {
        fputs("usage: metric_scale WARPGAUGE\n", stderr);
        return 2;
    }
    warpgauge = argv[1];
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < WG_COUNT(cases); i++) {
            struct timespec start, end;
            clock_gettime(CLOCK_MONOTONIC, &start);
            if (!cases[i].run()) {
                fprintf(stderr, "failed: %s\n", cases[i].title);
                return 1;
            }
            clock_gettime(CLOCK_MONOTONIC, &end);
            cases[i].seconds[round] =
                (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
        }
    }
    for (size_t i = 0; i < WG_COUNT(cases); i++)
        printf("%-56s %5.2f s\n", cases[i].title, wg_quantile(cases[i].seconds, ROUNDS, 0.5));
    return 0;
}
