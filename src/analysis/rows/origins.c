#include "analysis/rows/origins.h"

#include "base/frameworks.h"
#include "base/id_map.h"
#include "base/memory.h"
#include "base/string_set.h"
#include "store/origins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const wg_stack_frame *stack;
    const wg_code_place *line;
} resolved_frame;

struct wg_origins {
    const wg_recording *recording;
    bool *is_users; /* for each place */
    resolved_frame *frames;
    uint32_t *operators;          /* for each, the first that reads the same */
    wg_string_set fused_names;    /* of kernels that torch.compile has made */
    uint32_t *fused_of;           /* for each function, its place among those from 1; or 0 */
    wg_operator_call (*fused)[2]; /* for each name, forward and backward */
};

static uint32_t first_with(wg_id_map **firsts, uint64_t key, uint32_t index)
{
    if (!wg_id_map_get(*firsts, key, &index))
        wg_id_map_put(firsts, key, index);
    return index;
}

/* Python calls generated code "<string>", as with torch.compile's launchers. Its lines cannot be
 * looked up, but may be all there is, as under `python -c`. */
static int usefulness(const wg_code_place *place)
{
    return !place || !place->line ? 0 : strcmp(place->file, "<string>") == 0 ? 1 : 2;
}

static const wg_code_place *better_line(const wg_code_place *inner, const wg_code_place *outer)
{
    return usefulness(inner) >= usefulness(outer) ? inner : outer;
}

static void resolve_frames(wg_origins *origins)
{
    const wg_recording *recording = origins->recording;
    wg_id_map *known = NULL;
    uint32_t *places = wg_alloc(recording->place_count, sizeof *places);
    for (uint32_t i = 0; i < recording->place_count; i++) {
        const wg_code_place *place = &recording->places[i];
        places[i] = first_with(&known, wg_place_hash(place->file, place->line, place->function), i);
        origins->is_users[i] = places[i] < i
                                   ? origins->is_users[places[i]]
                                   : (place->line || *place->function) &&
                                         !wg_frame_is_framework(place->file, place->function);
    }
    wg_id_map_clear(&known);
    for (uint32_t i = 0; i < recording->frame_count; i++) {
        const wg_stack_frame *frame = &recording->frames[i];
        resolved_frame own =
            frame->caller < i ? origins->frames[frame->caller] : (resolved_frame){0};
        const wg_code_place *place = &recording->places[places[frame->place]];
        uint64_t key = wg_hash((uintptr_t)own.stack, places[frame->place]);
        if (*place->file || *place->function)
            own.stack = &recording->frames[first_with(&known, key, i)];
        if (origins->is_users[frame->place])
            own.line = better_line(place, own.line);
        origins->frames[i] = own;
    }
    wg_id_map_clear(&known);
    free(places);
}

/* "triton_poi_fused_add_relu_3" has "fused add_relu". Names of operators have underscores too, so
 * they cannot be told apart. */
static void find_fused(wg_origins *origins)
{
    const wg_recording *recording = origins->recording;
    for (size_t i = 0; i < recording->function_count; i++) {
        const char *name = recording->functions[i].mangled, *list = strstr(name, "_fused_");
        if (!wg_starts_with(name, "triton_") || !list)
            continue;
        list += strlen("_fused_");
        const char *number = strrchr(list, '_');
        size_t length = number && isdigit((unsigned char)number[1]) ? (size_t)(number - list) : 0;
        char *fused = wg_format("fused %.*s", (int)length, list);
        if (length)
            origins->fused_of[i] = (uint32_t)wg_string_set_add(&origins->fused_names, fused) + 1;
        free(fused);
    }
    static char no_shapes[] = "";
    origins->fused = wg_alloc(origins->fused_names.count, sizeof *origins->fused);
    for (size_t i = 0; i < origins->fused_names.count; i++)
        for (int backward = 0; backward < 2; backward++)
            origins->fused[i][backward] =
                (wg_operator_call){origins->fused_names.items[i], no_shapes, backward};
}

wg_origins *wg_origins_new(const wg_recording *recording)
{
    wg_origins *origins = wg_alloc(1, sizeof *origins);
    origins->recording = recording;
    origins->is_users = wg_alloc(recording->place_count, sizeof *origins->is_users);
    origins->frames = wg_alloc(recording->frame_count, sizeof *origins->frames);
    origins->operators = wg_alloc(recording->operator_count, sizeof *origins->operators);
    origins->fused_of = wg_alloc(recording->function_count, sizeof *origins->fused_of);
    resolve_frames(origins);
    wg_id_map *known = NULL;
    for (uint32_t i = 0; i < recording->operator_count; i++) {
        const wg_operator_call *op = &recording->operators[i];
        origins->operators[i] =
            first_with(&known, wg_operator_hash(op->name, op->shapes, op->backward), i);
    }
    wg_id_map_clear(&known);
    find_fused(origins);
    return origins;
}

void wg_origins_free(wg_origins *origins)
{
    if (!origins)
        return;
    free(origins->is_users);
    free(origins->frames);
    free(origins->operators);
    wg_string_set_clear(&origins->fused_names);
    free(origins->fused_of);
    free(origins->fused);
    free(origins);
}

static const wg_origin *origin_of(const wg_recording *recording, uint32_t launch)
{
    return recording->launch_origin_count
               ? &recording->origins[recording->launch_origins[launch].origin]
               : NULL;
}

const wg_code_place *wg_origins_line(const wg_origins *origins, uint32_t launch)
{
    const wg_origin *origin = origin_of(origins->recording, launch);
    return origin ? origins->frames[origin->frame].line : NULL;
}

const wg_stack_frame *wg_origins_stack(const wg_origins *origins, uint32_t launch)
{
    const wg_origin *origin = origin_of(origins->recording, launch);
    return origin ? origins->frames[origin->frame].stack : NULL;
}

const wg_operator_call *wg_origins_operator(const wg_origins *origins, uint32_t launch)
{
    const wg_recording *recording = origins->recording;
    const wg_origin *origin = origin_of(recording, launch);
    if (!origin)
        return NULL;
    const wg_operator_call *op = &recording->operators[origins->operators[origin->op]];
    uint32_t fused =
        origins->fused_of[recording->classes[recording->launches[launch].class_index].function];
    if (fused)
        return &origins->fused[fused - 1][op->backward];
    return *op->name ? op : NULL;
}

size_t wg_origins_places(const wg_origins *origins, const wg_stack_frame *stack,
                         const wg_code_place *places[WG_STACK_DEPTH_LIMIT])
{
    const wg_recording *recording = origins->recording;
    if (!stack)
        return 0;
    size_t count = 1;
    for (const wg_stack_frame *frame = stack; &recording->frames[frame->caller] != frame;
         frame = &recording->frames[frame->caller])
        count++;
    for (size_t i = count; i-- > 0; stack = &recording->frames[stack->caller])
        places[i] = &recording->places[stack->place];
    return count;
}

bool wg_origins_is_users(const wg_origins *origins, const wg_code_place *place)
{
    return origins->is_users[place - origins->recording->places];
}
