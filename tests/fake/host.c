/* CUPTI's host API: which pass takes a counter, and what its value is. Every name is accepted,
 * except by a process that has listed the catalogue, which gets the real library's answers. */
#include "internal.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <math.h>
#include <stddef.h>

struct CUpti_Profiler_Host_Object {
    char chip[16];
    CUpti_ProfilerType type;
    fake_config config;
    CUpti_Profiler_Host_Object *real;
};

#define OF(field) offsetof(fake_work, field)
static const struct counter {
    const char *pattern;
    uint8_t unit;
    size_t field;
    double factor;
    double trace_adds[3]; /* for each kernel, warp and warp of a block */
} counters[] = {
    {"*pipe_tensor_cycles*", 0, OF(tensor), 6.0 / 4096, {0}},
    {"*_realtime*", 0, OF(instructions), 1, {0, 8, 5}},
    {"*_sass_*op_ffma*", 4, OF(ffma), 1, {0}},
    {"*_sass_*op_dfma*", 3, OF(dfma), 1, {0}},
    {"*_sass_*", 2, OF(ffma), 0, {0}},
    {"*tensor_src_bf16*", 1, OF(tensor), 1, {0}},
    {"*tensor*", 0, OF(tensor), 0, {0}},
    {"*stalled*", 1, OF(instructions), 1, {0, 8, 5}},
    {"gpu__time_duration*", 0, OF(ns), 1, {0}},
    {"*__cycles_*", 0, OF(ns), 2 * 132, {0}},
    {"dram__bytes_*", 0, OF(bytes), 0.5, {0}},
    {"dram__bytes*", 0, OF(bytes), 1, {0}},
    {"lts__t_bytes*", 0, OF(bytes), 2, {0}},
    {"lts__*", 0, OF(bytes), 1.0 / 32, {0}},
    {"l1tex__t_bytes*", 0, OF(bytes), 4, {32, 0, 0}},
    {"l1tex__*_tma_*", 0, OF(bytes), 0, {0}},
    {"l1tex__lsu_writeback*", 0, OF(instructions), 1, {0, 0, 1}},
    {"l1tex__*", 0, OF(instructions), 1, {0, 0, 2}},
    {"*thread_inst_executed*", 0, OF(instructions), 32, {0, 256, 160}},
    {"*", 0, OF(instructions), 1, {0, 8, 5}},
};

static const struct counter *counter_of(const char *name)
{
    const struct counter *counter = counters;
    while (fnmatch(counter->pattern, name, 0) != 0)
        counter++;
    return counter;
}

static bool is_constant(const char *name)
{
    return fnmatch("*.peak_sustained", name, 0) == 0;
}

static bool is_streamed(const char *name)
{
    return fnmatch("@(gpu__*|dram__*|lts__*|TPC.Triage*|sm__cycles_elapsed*)", name,
                   FNM_EXTMATCH) == 0;
}

static double value_of(const char *name, const fake_range *range)
{
    const struct counter *counter = counter_of(name);
    if (is_constant(name))
        return 132;
    if (!(range->units & 1U << counter->unit))
        return NAN;
    const fake_reading *read = &range->readings[counter->unit];
    double work = ((const double *)&read->work)[counter->field / 8];
    if (fnmatch("dram__bytes*", name, 0) == 0)
        work -= read->cached_bytes;
    if (getenv("FAKE_READS_ZERO") && fnmatch(getenv("FAKE_READS_ZERO"), name, 0) == 0)
        work = 0;
    if (fnmatch("*__cycles_*", name, 0) == 0 && counter->field == OF(ns))
        work *= fake_setting("FAKE_OWN_SHARE", 1);
    return counter->factor * work + counter->trace_adds[0] * read->traced_kernels +
           counter->trace_adds[1] * read->traced_warps +
           counter->trace_adds[2] * read->traced_block_warps;
}

static void *real_cupti;
#define REAL(name) ((__typeof__(name) *)dlsym(real_cupti, #name))

static CUpti_Profiler_Host_Object *real_object(CUpti_Profiler_Host_Object *host)
{
    if (!real_cupti && !(real_cupti = dlopen(REAL_CUPTI, RTLD_NOW)))
        fake_misuse(dlerror());
    WG_PARAMS(CUpti_Profiler_Host_Initialize_Params, start, .profilerType = host->type,
              .pChipName = host->chip);
    if (!host->real && REAL(cuptiProfilerHostInitialize)(&start) == CUPTI_SUCCESS)
        host->real = start.pHostObject;
    return host->real;
}

#define HOST(name) CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *p)
#define ASK_REAL(name)                                                                             \
    CUpti_Profiler_Host_Object *own = p->pHostObject;                                              \
    p->pHostObject = real_object(own);                                                             \
    CUptiResult result = REAL(cuptiProfilerHost##name)(p);                                         \
    p->pHostObject = own;                                                                          \
    return result

HOST(GetBaseMetrics)
{
    ASK_REAL(GetBaseMetrics);
}

HOST(GetSubMetrics)
{
    ASK_REAL(GetSubMetrics);
}

HOST(GetMetricProperties)
{
    API;
    if (real_cupti) {
        ASK_REAL(GetMetricProperties);
    }
    p->pDescription = "a fake counter";
    p->pDimUnit = strstr(p->pMetricName, "bytes") ? "byte" : "";
    return CUPTI_SUCCESS;
}

HOST(Initialize)
{
    API;
    static CUpti_Profiler_Host_Object objects[256];
    static size_t used;
    p->pHostObject = memset(&objects[used++ % WG_COUNT(objects)], 0, sizeof *objects);
    p->pHostObject->type = p->profilerType;
    strncpy(p->pHostObject->chip, p->pChipName, sizeof p->pHostObject->chip - 1);
    return CUPTI_SUCCESS;
}

HOST(Deinitialize)
{
    API;
    return p->pHostObject ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

HOST(ConfigAddMetrics)
{
    API;
    /* Each call gets passes of its own. */
    fake_config *config = &p->pHostObject->config;
    for (uint8_t unit = 0; unit < UNITS && config->count < WG_COUNT(config->passes); unit++) {
        bool used = false, streamed = strcmp(p->pHostObject->chip, "GH100") == 0;
        for (size_t i = 0; i < p->numMetrics; i++) {
            const char *name = p->ppMetricNames[i];
            if (!is_constant(name) && counter_of(name)->unit == unit) {
                used = true;
                streamed &= is_streamed(name);
            }
        }
        config->passes[config->count].unit = unit;
        config->passes[config->count].streamed = streamed;
        config->count += used;
    }
    if (real_cupti) {
        ASK_REAL(ConfigAddMetrics);
    }
    return CUPTI_SUCCESS;
}

HOST(GetConfigImageSize)
{
    API;
    p->configImageSize = sizeof(fake_config);
    return CUPTI_SUCCESS;
}

HOST(GetConfigImage)
{
    API;
    memcpy(p->pConfigImage, &p->pHostObject->config, sizeof(fake_config));
    return CUPTI_SUCCESS;
}

HOST(GetNumOfPasses)
{
    API;
    p->numOfPasses = ((const fake_config *)p->pConfigImage)->count;
    return CUPTI_SUCCESS;
}

HOST(EvaluateToGpuValues)
{
    API;
    const fake_image *image = (const fake_image *)p->pCounterDataImage;
    if (p->rangeIndex >= image->count)
        return CUPTI_ERROR_INVALID_PARAMETER;
    for (size_t i = 0; i < p->numMetrics; i++)
        p->pMetricValues[i] = value_of(p->ppMetricNames[i], &image->ranges[p->rangeIndex]);
    return CUPTI_SUCCESS;
}
