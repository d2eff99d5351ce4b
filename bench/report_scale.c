/* Times saving and reporting a million launches, beside a baseline that keeps one SQL row for each
 * launch and only adds up their times, and then merging 1,000 ranks' files. Needs no GPU. After
 * `make check`:
 *
 *     build/report_scale build/warpgauge FOLDER
 *
 * Each case runs in a process of its own, interleaved; the medians and peak memory are printed. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "store/file.h"
#include "support/builder.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 333334, RANKS = 1000, ROUNDS = 3 };

static const char recording_file[] = "million.wg", rows_file[] = "million.sqlite";
static const char *warpgauge;

/* As from a default `record`: no instruction counts, and samples that differ a little. */
static wg_recording *million_launches(void)
{
    wg_recording *recording = build_loop(STEPS);
    recording->counted_listing_count = recording->waste_count = 0;
    uint64_t seed = 1;
    for (size_t i = 0; i < recording->reading_count; i++)
        recording->readings[i].value *= 1 + 0.01 * wg_random_unit(&seed);
    return recording;
}

static bool build_only(void)
{
    return million_launches()->launch_count >= 1000000;
}

static bool save_recording(void)
{
    return wg_recording_write(million_launches(), recording_file, true, NULL);
}

static bool save_rows(void)
{
    const wg_recording *recording = million_launches();
    sqlite3 *db;
    sqlite3_stmt *insert;
    unlink(rows_file);
    if (sqlite3_open(rows_file, &db) ||
        sqlite3_exec(db, "PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE t(a, b, c, d, e, f)", NULL,
                     NULL, NULL) ||
        sqlite3_prepare_v2(db, "INSERT INTO t VALUES(?, ?, ?, ?, ?, ?)", -1, &insert, NULL))
        return false;
    for (size_t i = 0; i < recording->launch_count; i++) {
        const wg_launch *l = &recording->launches[i];
        const wg_launch_config *c = wg_config_of(recording, l);
        const int64_t values[] = {l->class_index, l->duration,      l->start,
                                  c->stream,      c->shape.grid[0], c->shape.block[0]};
        for (int j = 0; j < (int)WG_COUNT(values); j++)
            sqlite3_bind_int64(insert, j + 1, values[j]);
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    return sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
}

static bool add_up_rows(void)
{
    sqlite3 *db;
    return !sqlite3_open(rows_file, &db) &&
           !sqlite3_exec(db, "SELECT a, sum(b) FROM t GROUP BY a", NULL, NULL, NULL);
}

static bool report(void)
{
    return execl(warpgauge, warpgauge, "report", recording_file, "-o", "/dev/null", NULL) == 0;
}

static bool list_launches(void)
{
    return execl(warpgauge, warpgauge, "report", recording_file, "-o", "/dev/null", "--by",
                 "launch", "--metrics", "bytes_dram", "--csv", NULL) == 0;
}

static bool save_ranks(void)
{
    wg_recording *recording = build_loop(STEPS / RANKS);
    wg_rank *rank = WG_APPEND(recording->ranks, recording->rank_count);
    bool saved = true;
    for (*rank = (wg_rank){0}; saved && rank->rank < RANKS; rank->rank++) {
        char name[32];
        snprintf(name, sizeof name, "rank%u.wg", rank->rank);
        saved = wg_recording_write(recording, name, true, NULL);
    }
    return saved;
}

static bool report_ranks(void)
{
    return execlp("sh", "sh", "-c", "exec \"$0\" report rank*.wg -o /dev/null", warpgauge, NULL) ==
           0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(bool run(void), double *megabytes)
{
    double start = now();
    pid_t child = fork();
    if (child == 0)
        _exit(!run());
    int status = 1;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0 || status) {
        fputs("a case failed\n", stderr);
        exit(1);
    }
    *megabytes = (double)usage.ru_maxrss * 1024 / 1e6;
    return now() - start;
}

static void print_size(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        printf("%s is %.1f MB\n", path, (double)status.st_size / 1e6);
}

int main(int argc, char **argv)
{
    static struct {
        const char *title;
        bool (*run)(void);
        double seconds[ROUNDS], megabytes;
    } cases[] = {
        {.title = "make the launches in memory", .run = build_only},
        {.title = "  and save a recording", .run = save_recording},
        {.title = "  and save SQL rows (baseline)", .run = save_rows},
        {.title = "report", .run = report},
        {.title = "add up the SQL rows (baseline)", .run = add_up_rows},
        {.title = "report --by launch, one metric, CSV", .run = list_launches},
        {.title = "save them as 1,000 ranks' files", .run = save_ranks},
        {.title = "  and report those", .run = report_ranks},
    };
    if (argc != 3 || !(warpgauge = realpath(argv[1], NULL)) || chdir(argv[2]) != 0) {
        fputs("usage: report_scale WARPGAUGE FOLDER\n", stderr);
        return 2;
    }
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < WG_COUNT(cases); i++)
            cases[i].seconds[round] = seconds_of(cases[i].run, &cases[i].megabytes);
    for (size_t i = 0; i < WG_COUNT(cases); i++)
        printf("%-38s %6.2f s %6.0f MB\n", cases[i].title,
               wg_quantile(cases[i].seconds, ROUNDS, 0.5), cases[i].megabytes);
    print_size(recording_file);
    print_size(rows_file);
    return 0;
}
