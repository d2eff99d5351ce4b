#include "collect/launch.h"

#include "base/hash.h"
#include "collect/application.h"
#include "collect/checkpoint.h"
#include "collect/config.h"
#include "collect/durations.h"
#include "collect/exclusive.h"
#include "collect/instructions.h"
#include "collect/log.h"
#include "collect/open_ranges.h"
#include "collect/trace.h"

static wg_progress progress;
static uint64_t selected; /* launches that -s and -c have counted */
static bool profiler_started;

wg_progress wg_launch_progress(void)
{
    return progress;
}

void wg_launch_set_profiling(bool on)
{
    profiler_started = on;
}

bool wg_launch_is_in_scope(const wg_context *context, const wg_range_node *range)
{
    return !wg_config.other_rank && (profiler_started || !wg_config.wait_for_start) &&
           wg_range_is_selected(range) &&
           (!wg_config.devices || (wg_config.devices >> context->gpu->ordinal & 1));
}

wg_flight wg_launch_decide(wg_context *context, const wg_call *call, const wg_subject *subject)
{
    wg_flight flight = {
        .context = context, .subject = *subject, .serial = progress.launches++, .launches = 1};
    flight.chosen = subject->kernel.selected && wg_launch_is_in_scope(context, subject->range) &&
                    wg_selection_has_ordinal(&wg_config.selection, selected++);
    /* Graphs for different batch sizes can launch one kernel alike, and give it different work. */
    wg_arrival arrival = {.function = wg_hash(subject->graph, subject->kernel.id),
                          .stream = wg_call_stream_key(call),
                          .shape = call->shape,
                          .eligible = flight.chosen && !subject->kernel.peer,
                          .runs_once = subject->whole_graph};
    wg_durations_deliver();
    flight.decision =
        wg_scheduler_decide(context->scheduler, &arrival, (double)context->last_launch * 1e-9);
    return flight;
}

static bool start_sampling(wg_flight *flight, const wg_call *call, wg_error *err)
{
    const wg_decision *decision = &flight->decision;
    wg_sampler *sampler = &flight->context->sampler;
    bool sampled = decision->treatment == WG_ROTATED || decision->treatment == WG_REPLAYED;
    return (decision->sample ? wg_application_arrange(flight, call, err)
                             : wg_sampler_arrange(sampler, decision, err)) &&
           (!sampled ||
            wg_sampler_begin(sampler, decision, flight->serial, flight->subject.whole_graph, err));
}

static bool start_sampling_or_give_up(wg_flight *flight, const wg_call *call)
{
    wg_context *context = flight->context;
    const wg_decision *decision = &flight->decision;
    wg_error err;
    bool started = start_sampling(flight, call, &err);
    bool from_scratch =
        decision->open_slots || decision->sample || decision->treatment == WG_REPLAYED;
    if (!started && from_scratch && wg_exclusive_ask_other_process(context)) {
        wg_profiler_disable(&context->sampler.profiler);
        context->sampler.round_open = false;
        started = start_sampling(flight, call, &err);
    }
    if (!started) {
        wg_exclusive_fail(context, &err);
        wg_scheduler_retract(context->scheduler, decision);
    }
    return started;
}

static void end_sampling(const wg_flight *flight, bool launched)
{
    wg_error err;
    if (!wg_sampler_end(&flight->context->sampler, &flight->decision, launched, &err))
        wg_exclusive_fail(flight->context, &err);
}

/* CUPTI 12's own replay, started from a callback, gives no values and no error. */
static bool must_replay_by_hand(const wg_flight *flight)
{
    enum { CUPTI_13 = 130000 };
    uint32_t version = CUPTI_13;
    if (flight->decision.treatment == WG_REPLAYED)
        wg_api.cuptiGetVersion(&version);
    return version < CUPTI_13;
}

/* Runs a copy of the launch in each pass of a round of its own, putting memory back each time. */
static void replay_by_hand(const wg_flight *flight, const wg_call *call)
{
    wg_context *context = flight->context;
    wg_flight step = *flight;
    wg_checkpoint saved;
    wg_error err;
    if (wg_checkpoint_save(&saved, context->handle, &err)) {
        step.decision.treatment = WG_ROTATED;
        step.decision.open_slots = 1;
        while (step.decision.pass < context->gpu->counters.passes && context->gpu->holder &&
               start_sampling_or_give_up(&step, call)) {
            end_sampling(&step, wg_call_launch(call));
            wg_checkpoint_restore(&saved);
            step.decision.close_round = false;
            step.decision.open_slots = 0;
            step.decision.pass++;
        }
        wg_checkpoint_free(&saved);
    } else {
        wg_log_notice("some launches were not replayed: %s", err.message);
        wg_scheduler_retract(context->scheduler, &flight->decision);
    }
    if (!wg_sampler_arrange(&context->sampler, &(wg_decision){.close_round = true}, &err))
        wg_exclusive_fail(context, &err);
}

/* Changes the treatment to what could be done. */
static void carry_out(wg_flight *flight, const wg_call *call)
{
    wg_context *context = flight->context;
    wg_decision *decision = &flight->decision;
    /* Until its records are taken, an untraced launch of a graph overwrites their end times. And
     * after a round, the durations that reach the scheduler should be of later launches. */
    if (flight->subject.whole_graph || (decision->close_round && !flight->subject.graph))
        wg_trace_flush(false);
    if (decision->count && !wg_instructions_count_copy(context, call, flight->serial))
        decision->treatment = WG_COUNTED;
    bool by_hand = must_replay_by_hand(flight);
    if (by_hand)
        replay_by_hand(flight, call);
    if (by_hand || !start_sampling_or_give_up(flight, call) ||
        (decision->treatment == WG_COUNTED && !wg_instructions_begin(context)))
        decision->treatment = WG_TIMED;
}

static void end_pause(wg_context *context)
{
    int64_t now = wg_api_now();
    wg_context_log_pause(context, context->quiet_since, now);
    wg_scheduler_charge(context->scheduler, (double)(now - context->quiet_since) * 1e-9);
    context->quiet_since = 0;
    context->last_launch = now;
}

static uint32_t stream_id(const wg_context *context, CUstream stream)
{
    uint32_t id = 0;
    bool per_thread = stream == CU_STREAM_PER_THREAD;
    wg_api.cuptiGetStreamIdEx(
        context->handle, per_thread || stream == CU_STREAM_LEGACY ? NULL : stream, per_thread, &id);
    return id;
}

static wg_class_kind kind_of(const wg_flight *flight)
{
    if (flight->subject.whole_graph)
        return WG_CLASS_WHOLE_GRAPH;
    return flight->chosen && flight->subject.kernel.peer ? WG_CLASS_PEER
                                                         : flight->decision.class.kind;
}

void wg_launch_prepare(wg_flight *flight, const wg_call *call)
{
    wg_context *context = flight->context;
    if (context->quiet_since)
        carry_out(flight, call);
    bool timed = flight->decision.treatment == WG_TIMED;
    wg_launch_event event = {
        .time = timed ? context->last_launch : context->quiet_since,
        .shape = call->shape,
        .correlation = call->correlation,
        .function = flight->subject.kernel.id,
        .context = context->id,
        .class_index = flight->decision.class.index,
        .stream = timed ? 0 : stream_id(context, call->stream),
        .range = wg_range_id(flight->subject.range),
        .device = (uint16_t)context->gpu->ordinal,
        .class_kind = (uint8_t)kind_of(flight),
        .treatment = (uint8_t)flight->decision.treatment,
        .chosen = flight->chosen,
    };
    WG_LOG(WG_EVENT_LAUNCH, event);
    if (flight->decision.sample && wg_config.run >= context->gpu->counters.passes)
        wg_application_recall(flight, call);
    if (timed)
        wg_durations_expect(&event, flight->subject.kernel.name_hash);
    if (!timed)
        progress.measured++;
    else if (context->quiet_since)
        end_pause(context);
}

wg_flight wg_launch_begin(wg_context *context, const wg_call *call, const char *name)
{
    wg_subject subject = {.range = wg_open_ranges_current()};
    if (!wg_kernel_of_handle(call->function, name ? name : "unknown", context->gpu->ordinal,
                             &subject.kernel))
        return (wg_flight){0};
    wg_flight flight = wg_launch_decide(context, call, &subject);
    wg_launch_prepare(&flight, call);
    return flight;
}

static void end_measuring(const wg_flight *flight, bool launched)
{
    wg_context *context = flight->context;
    if (flight->decision.treatment == WG_COUNTED)
        wg_instructions_end(context, flight->serial, launched);
    else
        end_sampling(flight, launched);
    end_pause(context);
    wg_log_flush();
}

void wg_launch_end(const wg_flight *flight, bool launched)
{
    for (uint64_t i = 0; !launched && i < flight->launches; i++) {
        wg_failed_event failure = {flight->serial + i};
        WG_LOG(WG_EVENT_FAILED, failure);
    }
    if (flight->decision.treatment != WG_TIMED)
        end_measuring(flight, launched);
}
