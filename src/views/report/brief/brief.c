#include "views/report/brief/brief.h"

#include "analysis/origin_of_row.h"
#include "analysis/steps/steady_work.h"
#include "base/text.h"
#include "views/report/brief/parts.h"
#include "views/report/next_command.h"
#include "views/report/summary.h"

#include <string.h>

enum {
    MOST_COMMANDS = 3,
    LONG_RUN = 1000, /* launches: enough that half of them are past start-up */
};

const wg_steps *wg_judged_steps(const wg_report *report)
{
    const wg_steps *steps = report->steps;
    return steps && steps->timed && !report->options->selection.kernel.count ? steps : NULL;
}

static void judge_one_step(wg_brief *brief, const wg_steps *steps)
{
    double count = (double)steps->timed;
    brief->steps = steps;
    brief->kernel_seconds = 0;
    brief->time = wg_breakdown_divided(steps->time, count);
    for (wg_judged_kernel *k = brief->kernels; k < brief->kernels + brief->count; k++) {
        double own = wg_steps_seconds_of(steps, &k->row) / count;
        k->part = k->row.seconds > 0 ? own / k->row.seconds : 0;
        brief->kernel_seconds += k->row.restates ? 0 : own;
    }
}

static wg_brief judge(wg_report *report, wg_diagnoser *diagnoser)
{
    const wg_query *query = &report->query;
    wg_brief brief = {report, wg_alloc(query->count, sizeof *brief.kernels), query->count,
                      .is_about_run = wg_profile_has_trace(query->profile) &&
                                      !report->options->selection.kernel.count};
    brief.whole = wg_report_whole(report);
    for (size_t i = 0; i < query->count; i++) {
        wg_judged_kernel *kernel = &brief.kernels[i];
        kernel->row = wg_query_row(query, i);
        kernel->part = 1;
        kernel->number = wg_query_number(query, i);
        const wg_row_totals *totals = wg_query_enter(query, &kernel->row);
        kernel->totals =
            (wg_row_totals){.time = totals->time, .median = totals->median, .p95 = totals->p95};
        kernel->diagnosis = wg_diagnosis_of(diagnoser, &kernel->row, totals);
        brief.has_limits |= kernel->diagnosis.bottleneck.kind != WG_BOTTLENECK_UNKNOWN;
    }
    brief.time = report->overview.time;
    brief.kernel_seconds = wg_rows_total(query->rows).seconds;
    if (wg_judged_steps(report))
        judge_one_step(&brief, report->steps);
    return brief;
}

typedef struct {
    char *commands[MOST_COMMANDS], *purposes[MOST_COMMANDS];
    size_t count, most;
} suggestions;

/* Takes both strings over. */
static void suggest(suggestions *next, char *command, char *purpose)
{
    if (next->count == next->most) {
        free(command);
        free(purpose);
        return;
    }
    next->commands[next->count] = command;
    next->purposes[next->count++] = purpose;
}

static size_t room_beside(const char *purpose)
{
    return WG_PAGE_WIDTH - WG_NOTE_TITLE - strlen("  # ") - strlen(purpose);
}

/* Purposes are comments, so that a whole line can be pasted. A command is never cut or wrapped. */
static void say_suggestions(wg_sink *sink, const suggestions *next)
{
    size_t widest = 0, column = WG_PAGE_WIDTH;
    for (size_t i = 0; i < next->count; i++) {
        size_t own = wg_text_width(next->commands[i]), room = room_beside(next->purposes[i]);
        widest = own <= room && own > widest ? own : widest;
        column = own <= room && room < column ? room : column;
    }
    column = widest < column ? widest : column;
    wg_say_blank(sink);
    for (size_t i = 0; i < next->count; i++) {
        char *line = next->commands[i];
        size_t own = wg_text_width(line);
        if (own <= room_beside(next->purposes[i]))
            wg_append(&line, "%*s  # %s", (int)(own < column ? column - own : 0), "",
                      next->purposes[i]);
        wg_say_as(sink, (wg_sentence){i ? "" : "Next", WG_NOTE_TITLE, .tone = WG_TONE_COMMAND},
                  line);
        free(next->purposes[i]);
    }
}

/* 0 if -s cannot tell where start-up ends. */
static size_t launches_to_skip(const wg_report *report)
{
    const wg_selection *selection = &report->options->selection;
    wg_row total = wg_rows_total(report->query.rows);
    bool is_whole = !selection->skip && !selection->count && total.process != WG_SEVERAL;
    return is_whole && total.kernels >= LONG_RUN ? total.kernels / 2 : 0;
}

static void suggest_kernel(suggestions *next, const wg_report *report, size_t number)
{
    suggest(next, wg_kernel_command(report, number), wg_format("everything about #%zu", number));
}

static void say_next(wg_sink *sink, const wg_brief *brief, wg_leads leads, size_t shown)
{
    const wg_report *report = brief->report;
    char *same = wg_report_command(report);
    bool is_chosen = report->options->selection.kernel.count;
    suggestions next = {.most = is_chosen ? MOST_COMMANDS : MOST_COMMANDS - 1}; /* and the page */
    if (report->query.recording->interval_count)
        suggest(&next, wg_file_command(report, "timeline"), wg_strdup("the counters over time"));
    if (leads.has_pauses && !brief->steps && launches_to_skip(report))
        suggest(&next, wg_format("%s -s %zu", same, launches_to_skip(report)),
                wg_strdup("its second half, past start-up"));
    wg_row all = wg_rows_total(report->query.rows);
    if (wg_has_several_lines(&report->query, &all))
        suggest(&next, wg_format("%s --by line", same), wg_strdup("each line of your program"));
    if (leads.first && brief->count > 1)
        suggest_kernel(&next, report, leads.first->number);
    if (leads.unexplained && !report->has_diagnose_set)
        suggest(&next, wg_strdup("warpgauge record --set diagnose PROGRAM"),
                wg_format("why #%zu waits", leads.unexplained->number));
    if (is_chosen) {
        if (!next.count)
            suggest_kernel(&next, report, brief->kernels->number);
    } else {
        if (brief->has_limits || shown < brief->count || report->own.count)
            suggest(&next, wg_format("%s --all", same), wg_strdup("all kernels and metrics"));
        next.most++;
        suggest(&next, wg_format("%s -o report.html", same), wg_strdup("a page to explore"));
    }
    say_suggestions(sink, &next);
    if (wg_profile_is_unsaved(report->query.profile))
        wg_say(sink, WG_NOTE_TITLE, "FILE", "this run, once you have saved it");
    free(same);
}

/* How much the screen lists below the verdict. */
typedef struct {
    const wg_brief *brief;
    size_t changes, rows;
} listing;

static void say_listing(wg_sink *sink, void *context)
{
    const listing *own = context;
    size_t count = own->brief->count, rows = own->rows < count ? own->rows : count;
    /* One kernel takes no more room than the rest would. */
    rows += rows + 1 == count && !own->brief->report->options->top;
    wg_leads leads = wg_say_changes(sink, own->brief, own->changes);
    wg_show_top_kernels(sink, own->brief, rows);
    say_next(sink, own->brief, leads, rows);
}

/* Rows give way first, then changes, and then rows again. */
static listing listing_that_fits(wg_sink *sink, const wg_brief *brief)
{
    enum { MOST_ROWS = 10, FEW_ROWS = 5, LEAST_ROWS = 3, MOST_CHANGES = 4, LEAST_CHANGES = 2 };
    size_t top = brief->report->options->top;
    if (top)
        return (listing){brief, MOST_CHANGES, top};
    listing own = {brief, MOST_CHANGES, MOST_ROWS};
    for (size_t excess; (excess = wg_lines_past_screen(sink, say_listing, &own));) {
        if (own.rows > FEW_ROWS)
            own.rows = own.rows > FEW_ROWS + excess ? own.rows - excess : FEW_ROWS;
        else if (own.changes > LEAST_CHANGES)
            own.changes--;
        else if (own.rows > LEAST_ROWS)
            own.rows--;
        else
            break;
    }
    return own;
}

bool wg_say_in_brief(wg_sink *sink, wg_report *report)
{
    const wg_query *query = &report->query;
    wg_diagnoser *diagnoser = wg_diagnoser_new(query, &report->options->roofline.roofs);
    wg_brief brief = judge(report, diagnoser);
    bool has_answer =
        brief.has_limits || wg_rows_total(query->rows).seconds > 0 || !report->own.count;
    if (has_answer) {
        wg_say_brief_summary(sink, report);
        wg_say_verdict(sink, &brief);
        listing fitted = listing_that_fits(sink, &brief);
        say_listing(sink, &fitted);
    }
    for (size_t i = 0; i < brief.count; i++)
        wg_diagnosis_clear(&brief.kernels[i].diagnosis);
    free(brief.kernels);
    wg_diagnoser_free(diagnoser);
    return has_answer;
}
