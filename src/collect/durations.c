#include "collect/durations.h"

#include "collect/context.h"

#include <pthread.h>
#include <stdatomic.h>

enum { QUEUE_LENGTH = 1 << 13, REMEMBERED = 1 << 15 };

/* How far from its place in the graph's order a kernel may come in the trace. */
enum { DISORDER = 32 };

typedef struct {
    uint32_t correlation, signature;
    float seconds;
} report;

typedef struct {
    uint32_t signature, context, class_index;
    bool whole_graph; /* then every kernel of its correlation is part of it */
    bool traced;
} expected_launch;

/* One call of the driver: a kernel, or the kernels of a graph, which share its correlation. */
typedef struct {
    uint32_t correlation;
    uint64_t next;   /* the first of its launches that may still be traced */
    uint64_t beyond; /* the last, plus one */
} expected_call;

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static report queue[QUEUE_LENGTH];
static _Atomic uint64_t queue_end;
static uint64_t queue_start;

static expected_launch launches[REMEMBERED];
static uint64_t launch_count;
static expected_call calls[REMEMBERED]; /* by correlation */

static uint32_t signature_of(uint64_t name_hash, const wg_shape *shape)
{
    return (uint32_t)wg_hash(name_hash, (uint64_t)wg_shape_blocks(shape));
}

void wg_durations_report(const wg_trace_event *traced, uint64_t name_hash)
{
    report entry = {traced->correlation, signature_of(name_hash, &traced->shape),
                    (float)(traced->end - traced->start) * 1e-9F};
    pthread_mutex_lock(&queue_lock);
    queue[queue_end % QUEUE_LENGTH] = entry;
    queue_end++;
    pthread_mutex_unlock(&queue_lock);
}

void wg_durations_expect(const wg_launch_event *launch, uint64_t name_hash)
{
    expected_call *call = &calls[launch->correlation % REMEMBERED];
    if (call->correlation != launch->correlation || call->beyond != launch_count)
        *call = (expected_call){.correlation = launch->correlation, .next = launch_count};
    launches[launch_count++ % REMEMBERED] =
        (expected_launch){signature_of(name_hash, &launch->shape), launch->context,
                          launch->class_index, launch->class_kind == WG_CLASS_WHOLE_GRAPH, false};
    call->beyond = launch_count;
}

/* In a graph, the first launch of that kernel and grid that has no duration yet. */
static const expected_launch *match(const report *traced)
{
    expected_call *call = &calls[traced->correlation % REMEMBERED];
    if (call->correlation != traced->correlation || launch_count - call->next > REMEMBERED)
        return NULL;
    bool several = call->beyond - call->next > 1;
    for (uint64_t i = call->next; i < call->beyond && i <= call->next + DISORDER + DISORDER; i++) {
        expected_launch *launch = &launches[i % REMEMBERED];
        if (launch->traced || (several && launch->signature != traced->signature))
            continue;
        launch->traced = !launch->whole_graph;
        if (i > call->next + DISORDER)
            call->next = i - DISORDER;
        return launch;
    }
    return NULL;
}

static void deliver(const report *traced)
{
    const expected_launch *launch = match(traced);
    if (!launch || launch->class_index == WG_NO_CLASS)
        return;
    for (wg_context *context = wg_contexts(); context; context = context->next) {
        if (context->id != launch->context)
            continue;
        if (launch->whole_graph)
            wg_scheduler_add_node(context->scheduler, launch->class_index, traced->correlation,
                                  traced->seconds);
        else
            wg_scheduler_add_duration(context->scheduler, launch->class_index, traced->seconds);
    }
}

void wg_durations_deliver(void)
{
    if (queue_start == queue_end)
        return;
    pthread_mutex_lock(&queue_lock);
    if (queue_end - queue_start > QUEUE_LENGTH)
        queue_start = queue_end - QUEUE_LENGTH;
    for (; queue_start < queue_end; queue_start++)
        deliver(&queue[queue_start % QUEUE_LENGTH]);
    pthread_mutex_unlock(&queue_lock);
}
