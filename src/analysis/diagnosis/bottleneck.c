/* Resources work side by side, so a row can run no faster than its busiest one allows. The tensor
 * formats are the exception: they take turns on one pipe, so their shares add up. */
#include "analysis/diagnosis/bottleneck.h"

#include <math.h>

/* Arithmetic takes issue slots too, so issue is named only where it is clearly the busier. */
static const double ISSUE_HANDICAP = 0.85;

/* How far a kernel can seem to pass a true roof: by the noise of its time and its clock, or by a
 * card's running above its published clock. */
static const double NOISE = 0.05, OVERCLOCK = 0.15;

/* NaN if it is unknown, or too large to be true. A roof that the user gave is taken as it is. */
static double share_of(const wg_roof *roof, wg_roof_id id)
{
    if (wg_roof_is_of_busy_time(id) &&
        !(roof->stated.value <= 100 * (1 + fmax(NOISE, roof->stated.error))))
        return NAN;
    if (roof->stated.value >= 0)
        return fmin(1, roof->stated.value / 100);
    double share = roof->rate.value == 0 ? 0 : roof->rate.value * roof->load / roof->value;
    if (share <= 1 || roof->source == WG_FROM_OPTION)
        return isfinite(share) ? share : NAN;
    double most = 1 + fmax(roof->source == WG_FROM_TABLE ? OVERCLOCK : NOISE, roof->rate.error);
    /* Only sparse products, or a GeForce card's sums in FP16, pass a tensor roof by more. */
    if (share > most && wg_roof_is_tensor(id) && roof->load == 1)
        share /= 2;
    return share <= most ? fmin(share, 1) : NAN;
}

/* The stated share that covers this roof among others. */
static wg_roof_id group_of(wg_roof_id id)
{
    bool is_in_sm =
        wg_roof_is_arithmetic(id) || id == WG_ROOF_ISSUE || id == WG_ROOF_PIPES || id == WG_ROOF_SM;
    return is_in_sm ? WG_ROOF_SM : WG_ROOF_MEMORY;
}

static void find_shares(wg_bottleneck *bottleneck, const wg_roofs *roofs)
{
    for (wg_roof_id id = 0; id < WG_ROOF_COUNT; id++) {
        const wg_roof *roof = &roofs->at[id];
        bottleneck->shares[id] = share_of(roof, id);
        bool is_ruled_out =
            roof->rate.at_most > 0 && roof->rate.at_most / roof->value < WG_BOUND_SHARE;
        is_ruled_out |= roofs->at[group_of(id)].stated.value >= 0;
        if (isnan(bottleneck->shares[id]) && !roof->absent && !roof->optional && !is_ruled_out)
            bottleneck->unchecked |= 1U << id;
    }
}

/* The format that takes most of the tensor pipe stands for all of them. */
static double load_of(const wg_bottleneck *bottleneck, wg_roof_id id)
{
    if (!wg_roof_is_tensor(id) || !(bottleneck->shares[id] > 0))
        return bottleneck->shares[id];
    double sum = 0;
    for (wg_roof_id other = WG_ROOF_TENSOR_FP64; wg_roof_is_tensor(other); other++) {
        if (bottleneck->shares[other] > bottleneck->shares[id])
            return bottleneck->shares[id];
        sum += bottleneck->shares[other] > 0 ? bottleneck->shares[other] : 0;
    }
    return fmax(bottleneck->shares[id], fmin(sum, 1));
}

static void find_nearest(wg_bottleneck *bottleneck, const wg_roofs *roofs)
{
    for (wg_roof_id id = 0; id < WG_ROOF_COUNT; id++) {
        double load = load_of(bottleneck, id);
        if (load < 1)
            load = fmin(1, load * roofs->at[id].slowdown);
        if (isnan(load) ||
            (roofs->at[id].source == WG_FROM_NOWHERE && isnan(roofs->at[id].stated.value)))
            continue;
        bool yields = id == WG_ROOF_ISSUE && wg_roof_is_arithmetic(bottleneck->roof);
        /* So does a group to one of its parts. */
        yields |= id == group_of(bottleneck->roof);
        /* Other roofs name the work, and a pipe or a port only where it runs. So it too yields to
         * any that is a limit, and is not named for a kernel that has none. */
        if (wg_roof_is_of_busy_time(id) && load < WG_BOUND_SHARE)
            continue;
        yields |= wg_roof_is_of_busy_time(id) && bottleneck->reached >= WG_BOUND_SHARE;
        /* A cache's share can be just that of one of its paths, whose name says more. */
        bool wins_ties = id == WG_ROOF_L1_DATA || id == WG_ROOF_L2_SM;
        if (bottleneck->roof == WG_ROOF_COUNT || load * (yields      ? ISSUE_HANDICAP
                                                         : wins_ties ? 1 + 1e-9
                                                                     : 1) >
                                                     bottleneck->reached) {
            bottleneck->roof = id;
            bottleneck->reached = load;
        }
    }
}

static double essential_share(const wg_bottleneck *bottleneck)
{
    double most = fmax(0, bottleneck->shares[WG_ROOF_DRAM]); /* fmax passes over NaN */
    for (wg_roof_id id = WG_ROOF_FP64; wg_roof_is_arithmetic(id); id++)
        most = fmax(most, load_of(bottleneck, id));
    /* A file that does not say what keeps the SMs or the memory busy leaves all of it essential. */
    if (isnan(bottleneck->shares[WG_ROOF_FP32]))
        most = fmax(most, bottleneck->shares[WG_ROOF_SM]);
    if (isnan(bottleneck->shares[WG_ROOF_DRAM]))
        most = fmax(most, bottleneck->shares[WG_ROOF_MEMORY]);
    return fmin(1, most);
}

/* Why no limit can be named, however near a roof the row comes; or NULL. */
static const char *why_untrusted(const wg_bottleneck *bottleneck, const wg_roofs *roofs)
{
    for (wg_roof_id id = 0; id < WG_ROOF_COUNT; id++) {
        const wg_roof *roof = &roofs->at[id];
        if (roof->rate.caveats & WG_CAVEAT_INTERRUPTED)
            return "its time includes another process's turns on the GPU; record on an idle one";
        if (roof->rate.caveats & WG_CAVEAT_DELAYED)
            return "a few of its launches seem to have been held up, as by page faults in managed "
                   "memory or another process on the GPU; prefetch, or record on an idle GPU";
        if (roof->suspected)
            return "it seems to multiply integers on tensor cores, which this file did not count; "
                   "`warpgauge record` does";
        if (isnan(bottleneck->shares[id]) && roof->rate.value > 0 && roof->value > 0)
            return roof->source == WG_FROM_TABLE
                       ? "it runs faster than this GPU's published peak allows; check --gpu"
                       : "its counters and its time give a rate above the hardware's peak, so they "
                         "are not of like launches";
    }
    return NULL;
}

static const char *why_unknown(const wg_bottleneck *bottleneck, const wg_roofs *roofs)
{
    const char *missing = NULL;
    bool has_rates = false;
    for (wg_roof_id id = 0; id < WG_ROOF_COUNT; id++) {
        has_rates |= roofs->at[id].rate.value > 0;
        if (!missing && bottleneck->unchecked >> id & 1 && roofs->at[id].rate.basis == WG_MISSING)
            missing = roofs->at[id].rate.reason;
    }
    if (has_rates && bottleneck->roof == WG_ROOF_COUNT)
        return "the file lacks this GPU's peaks; name it with --gpu, or give them with --roof";
    return missing ? missing : "the file lacks some of this GPU's peaks; give them with --roof";
}

wg_bottleneck wg_bottleneck_of(const wg_roofs *roofs, double seconds)
{
    wg_bottleneck bottleneck = {
        .roof = WG_ROOF_COUNT, .reached = NAN, .saving = NAN, .basis = WG_MISSING};
    find_shares(&bottleneck, roofs);
    find_nearest(&bottleneck, roofs);
    if ((bottleneck.reason = why_untrusted(&bottleneck, roofs)))
        return bottleneck;
    /* Far from the roofs that are known, it may still be at one that is not. */
    if (bottleneck.roof == WG_ROOF_COUNT ||
        (bottleneck.reached < WG_BOUND_SHARE && bottleneck.unchecked)) {
        bottleneck.reason = why_unknown(&bottleneck, roofs);
        return bottleneck;
    }
    const wg_roof *nearest = &roofs->at[bottleneck.roof];
    bottleneck.is_stated = nearest->stated.value >= 0;
    const wg_value *rate = bottleneck.is_stated ? &nearest->stated : &nearest->rate;
    bottleneck.kind =
        bottleneck.reached < WG_BOUND_SHARE ? WG_BOTTLENECK_LATENCY : WG_BOTTLENECK_ROOF;
    bottleneck.basis = rate->basis;
    bottleneck.error = rate->error;
    bottleneck.coverage = rate->coverage;
    if (seconds > 0) /* an export can state its shares of peak and yet have no time */
        bottleneck.saving = seconds * rate->coverage * (1 - essential_share(&bottleneck));
    return bottleneck;
}

wg_roof wg_bottleneck_roof(const wg_bottleneck *bottleneck, const wg_roofs *roofs)
{
    wg_roof roof = roofs->at[bottleneck->roof];
    if (bottleneck->is_stated) {
        roof.value = NAN;
        roof.source =
            wg_roof_is_of_busy_time(bottleneck->roof) ? WG_FROM_RECORDING : WG_FROM_STATEMENT;
    }
    return roof;
}

const char *wg_bottleneck_name(const wg_bottleneck *bottleneck)
{
    return bottleneck->kind == WG_BOTTLENECK_ROOF      ? wg_roof_kind_of(bottleneck->roof).name
           : bottleneck->kind == WG_BOTTLENECK_LATENCY ? "latency"
                                                       : NULL;
}
