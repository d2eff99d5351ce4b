#include "views/report/brief/parts.h"

#include "base/number.h"
#include "views/names/origin_names.h"
#include "views/names/shown_names.h"
#include "views/report/diagnosis.h"
#include "views/report/steps.h"

#include <math.h>
#include <string.h>

enum { MOST_PLACES = 2, SAVING_WIDTH = 11 };

/* The least share of the run that idleness, copies or collectives must take, and of all kernels'
 * time that a change to kernels must be able to save. */
static const double NOTABLE_PART = 0.05, NOTABLE_SAVING = 0.01;

/* Of a step, for the idleness before one line. */
static const double NOTABLE_PLACE = 0.02;

/* Each kernel that this rule finds is too small to matter, but together they may. */
static const char pooled_rule[] = "short_launches";

typedef struct {
    double saving;  /* seconds, at most */
    double weight;  /* what ranks it: the saving, less what tracing may have caused */
    wg_value trust; /* only its basis and error */
    const wg_judged_kernel *kernel; /* NULL unless it is about one */
    char *text;                     /* NULL if it is */
    bool is_pauses;
} change;

typedef struct {
    change *items;
    size_t count;
} change_list;

static change *add_part(change_list *list, double seconds, char *text)
{
    change *own = WG_APPEND(list->items, list->count);
    *own = (change){.saving = seconds, .weight = seconds, .text = text};
    return own;
}

/* The largest places before which a step waits: those with long pauses, or else the others. */
static void append_waits(char **text, const wg_brief *brief, bool of_pauses)
{
    const wg_steps *steps = brief->steps;
    size_t named = 0;
    for (size_t i = 0; steps && i < steps->waits.count && named < MOST_PLACES; i++) {
        const wg_wait *wait = &steps->waits.items[i];
        double seconds =
            (of_pauses ? wait->paused : wait->seconds - wait->paused) / (double)steps->timed;
        if (seconds < NOTABLE_PLACE * brief->time.total)
            continue;
        char *place = wg_wait_place(brief->report, wait);
        wg_append(text, "%s %s before %s", named++ ? ", and" : " It waits",
                  wg_number_with_unit(seconds, "s").text, place);
        free(place);
    }
    if (named)
        wg_append(text, ".");
}

static void add_short_gaps(change_list *list, const wg_brief *brief)
{
    const wg_breakdown *time = &brief->time;
    double gaps = time->seconds[WG_PART_IDLE] - time->paused;
    if (time->idle_is_hidden || gaps - time->tracing < NOTABLE_PART * time->total)
        return;
    char *text = wg_strdup(
        time->brief > gaps / 2
            ? "The GPU waits between launches: launch fewer and larger kernels, use CUDA graphs, "
              "or synchronise less often."
            : "The GPU waits 1 to 10 ms at a time: look for work on the CPU or allocation, which "
              "CUDA graphs would not remove.");
    append_waits(&text, brief, false);
    if (time->tracing > 0.1 * gaps)
        wg_append(&text, " Tracing may have caused up to %s.",
                  wg_number_with_unit(time->tracing, "s").text);
    add_part(list, gaps, text)->weight -= time->tracing;
}

static void add_pauses(change_list *list, const wg_brief *brief)
{
    char *text = wg_format("The GPU waits over %d ms at a time: for %sinput or work on the CPU.",
                           WG_PAUSE_NS / 1000000, brief->steps ? "" : "start-up, ");
    append_waits(&text, brief, true);
    add_part(list, brief->time.paused, text)->is_pauses = true;
}

static void add_parts_of_run(change_list *list, const wg_brief *brief)
{
    const wg_breakdown *time = &brief->time;
    double least = NOTABLE_PART * time->total;
    if (!(least > 0))
        return;
    if (wg_idle_is_own(time) && time->paused >= least)
        add_pauses(list, brief);
    if (wg_idle_is_own(time))
        add_short_gaps(list, brief);
    if (time->seconds[WG_PART_COPIES] >= least)
        add_part(list, time->seconds[WG_PART_COPIES],
                 wg_strdup("No kernel runs during copies and memsets: keep data on the GPU, or "
                           "copy pinned memory in another stream."));
    if (time->seconds[WG_PART_COLLECTIVES] >= least)
        add_part(list, time->seconds[WG_PART_COLLECTIVES],
                 wg_strdup("No other kernel runs during collectives: overlap them with "
                           "computation, and even out the ranks' work."));
}

/* A saving is what the busiest of DRAM and the arithmetic leaves of the time, so it is as far off,
 * in seconds, as that part is. */
static wg_value trust_in_saving(const wg_judged_kernel *kernel)
{
    const wg_bottleneck *bottleneck = &kernel->diagnosis.bottleneck;
    wg_roof_id busiest = WG_ROOF_DRAM;
    for (wg_roof_id id = WG_ROOF_FP64; wg_roof_is_arithmetic(id); id++)
        if (bottleneck->shares[id] > fmax(0, bottleneck->shares[busiest]))
            busiest = id;
    const wg_value *rate = &kernel->diagnosis.roofs.at[busiest].rate;
    double kept = kernel->row.seconds * bottleneck->coverage - bottleneck->saving;
    if (rate->basis != WG_ESTIMATED)
        return (wg_value){.basis = bottleneck->basis};
    return (wg_value){.basis = WG_ESTIMATED, .error = rate->error * kept / bottleneck->saving};
}

bool wg_is_too_short(const wg_diagnosis *diagnosis)
{
    return diagnosis->bottleneck.saving > 0 && diagnosis->finding_count &&
           strcmp(diagnosis->findings->rule, pooled_rule) == 0;
}

static bool is_pooled(const wg_judged_kernel *kernel)
{
    return !kernel->row.restates && kernel->part > 0 && wg_is_too_short(&kernel->diagnosis);
}

/* False unless there are several such kernels. */
static bool add_pool(change_list *list, const wg_brief *brief, double least)
{
    size_t kernels = 0, first = 0;
    double launches = 0, saving = 0, off = 0;
    wg_basis basis = WG_MEASURED;
    for (const wg_judged_kernel *k = brief->kernels; k < brief->kernels + brief->count; k++) {
        if (!is_pooled(k))
            continue;
        wg_value trust = trust_in_saving(k);
        first = kernels++ ? first : k->number;
        launches += (double)k->row.kernels * k->part;
        saving += k->diagnosis.bottleneck.saving * k->part;
        off += fmax(0, trust.error) * k->diagnosis.bottleneck.saving * k->part;
        basis = trust.basis > basis ? trust.basis : basis;
    }
    if (kernels > 1 && saving >= least)
        add_part(
            list, saving,
            wg_format("#%zu and %s more kernel%s, with %s launches, are so short that starting "
                      "and draining take much of their time: fuse them, or give each more work.",
                      first, wg_number_count(kernels - 1).text, wg_plural(kernels - 1, "s"),
                      wg_number_count((uint64_t)llround(launches)).text))
            ->trust = (wg_value){.basis = basis, .error = off / saving};
    return kernels > 1;
}

static void add_kernels(change_list *list, const wg_brief *brief)
{
    double least = NOTABLE_SAVING * brief->kernel_seconds;
    bool has_pool = add_pool(list, brief, least);
    for (const wg_judged_kernel *k = brief->kernels; k < brief->kernels + brief->count; k++) {
        const wg_bottleneck *bottleneck = &k->diagnosis.bottleneck;
        double saving = bottleneck->saving * k->part;
        bool is_near_roof =
            bottleneck->saving < (1 - WG_NEAR_ROOF) * k->row.seconds * bottleneck->coverage;
        if (!(saving > 0) || saving < least || (has_pool && is_pooled(k)) ||
            (is_near_roof && !k->diagnosis.finding_count))
            continue;
        *WG_APPEND(list->items, list->count) =
            (change){saving, saving, trust_in_saving(k), .kernel = k};
    }
}

static int weightiest_first(const void *left, const void *right)
{
    const change *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    size_t x = a->kernel ? a->kernel->number : 0, y = b->kernel ? b->kernel->number : 0;
    return (x > y) - (x < y);
}

void wg_put_changes_between_kernels(wg_item *parent, const wg_brief *brief)
{
    change_list list = {0};
    add_parts_of_run(&list, brief);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, weightiest_first);
    for (size_t i = 0; i < list.count; i++) {
        wg_item *own = wg_put_record(parent, NULL);
        wg_put_number(own, "seconds", list.items[i].saving);
        wg_put_sentence(own, "text", list.items[i].text);
    }
    free(list.items);
}

static void append_general_advice(char **text, const wg_bottleneck *bottleneck)
{
    const char *rest = wg_limit_words(bottleneck, "say");
    for (const char *open; (open = strchr(rest, '{')); rest = strchr(open, '}') + 1)
        wg_append(text, "%.*s%s", (int)(open - rest), rest,
                  wg_starts_with(open, "{roof}")
                      ? wg_roof_kind_of(bottleneck->roof).label
                      : wg_number_percent(100 * bottleneck->reached).text);
    wg_append(text, "%s", rest);
}

/* Rules come with causes before their symptoms, so the first finding is the one to act on. */
static char *kernel_sentence(const wg_brief *brief, const wg_judged_kernel *kernel)
{
    wg_main_origin origin = wg_main_origin_of(&brief->report->query, &kernel->row);
    char *from = wg_main_origin_words(&origin);
    char *text = wg_format(
        "#%zu %s%s%s. ", kernel->number,
        wg_row_name(&brief->report->names, (size_t)(kernel - brief->kernels), WG_BRIEF_NAME_WIDTH),
        from ? ", from " : "", from ? from : "");
    free(from);
    if (!kernel->diagnosis.finding_count) {
        append_general_advice(&text, &kernel->diagnosis.bottleneck);
        return text;
    }
    char *finding = wg_short_finding_sentence(kernel->diagnosis.findings);
    wg_append(&text, "%s", finding);
    free(finding);
    return text;
}

static int share_width(const wg_brief *brief)
{
    return (int)strlen(brief->steps ? "Of step" : "Of run");
}

static void say_change(wg_sink *sink, const wg_brief *brief, const change *own, double whole)
{
    char *text = own->kernel ? kernel_sentence(brief, own->kernel) : wg_strdup(own->text);
    if (wg_error_is_shown(&own->trust))
        wg_append(&text, " (Saving %s.)", wg_number_error(own->trust.error).text);
    wg_number saving = wg_number_format("%s%s", own->trust.basis == WG_MEASURED ? "" : "~",
                                        wg_number_with_unit(own->saving, "s").text);
    wg_number title = wg_number_format("%*s  %*s  ", SAVING_WIDTH, saving.text, share_width(brief),
                                       wg_number_share(fmin(1, own->saving / whole)).text);
    wg_say_sentence(sink, 0, title.text, text);
}

static void say_none(wg_sink *sink, const wg_brief *brief)
{
    double near_roof = 0;
    for (const wg_judged_kernel *k = brief->kernels; k < brief->kernels + brief->count; k++)
        if (!k->row.restates && k->diagnosis.bottleneck.reached >= WG_NEAR_ROOF &&
            k->diagnosis.bottleneck.kind == WG_BOTTLENECK_ROOF)
            near_roof += k->row.seconds * k->part * k->diagnosis.bottleneck.coverage;
    if (near_roof > brief->kernel_seconds / 2)
        wg_say(sink, WG_SUMMARY_TITLE, "",
               "Tuning has little left to gain. To go faster, move fewer bytes or compute less.");
}

wg_leads wg_say_changes(wg_sink *sink, const wg_brief *brief, size_t most)
{
    const wg_breakdown *time = &brief->time;
    /* Without the run's whole length, shares are of its kernels' time. */
    bool of_run =
        brief->is_about_run && !time->idle_is_hidden && !time->unknown_count && time->total > 0;
    double whole = of_run ? time->total : brief->whole;
    change_list list = {0};
    add_kernels(&list, brief);
    /* Kernels that overlap have more time than the run has in them. */
    for (change *c = list.items; of_run && c && c < list.items + list.count; c++)
        c->weight = c->saving = fmin(c->saving, time->seconds[WG_PART_KERNELS]);
    if (of_run)
        add_parts_of_run(&list, brief);
    wg_leads leads = {0};
    if (!list.count) {
        say_none(sink, brief);
        return leads;
    }
    qsort(list.items, list.count, sizeof *list.items, weightiest_first);
    wg_say_blank(sink);
    wg_say_as(sink, (wg_sentence){"", .tone = WG_TONE_ANSWER},
              wg_format("%*s  %*s  What to change", SAVING_WIDTH, "Saves up to", share_width(brief),
                        brief->steps ? "Of step"
                        : of_run     ? "Of run"
                                     : "Share"));
    for (const change *c = list.items; c < list.items + list.count; c++) {
        if ((size_t)(c - list.items) < most) {
            say_change(sink, brief, c, whole);
            leads.has_pauses |= c->is_pauses;
            leads.first = leads.first ? leads.first : c->kernel;
            if (c->kernel && !leads.unexplained && !c->kernel->diagnosis.finding_count &&
                c->kernel->diagnosis.bottleneck.kind == WG_BOTTLENECK_LATENCY)
                leads.unexplained = c->kernel;
        }
        free(c->text);
    }
    free(list.items);
    return leads;
}
