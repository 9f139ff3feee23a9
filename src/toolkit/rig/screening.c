#include "src/toolkit/rig/screening.h"

#include "src/common/aperture.h"
#include "src/toolkit/checks/shift.h"

#include <stdio.h>
#include <string.h>

/* Of two microphones' distance: paths that differ by less are taken to be the same. */
static const double same_path_share = 0.05;

bool screening_start(screening *s, rig *microphones, const settings *set, const sound_facts *facts,
                     double memory_s, bc_error *error)
{
    s->microphones = microphones;
    s->start_s = set->start_s;
    s->may_leave_out = !set->keeps_bad_channels;
    s->is_simulated = facts && facts->is_simulated;
    memcpy(s->gains, microphones->gains, sizeof s->gains);
    return !facts || (s->samples = health_create(facts, memory_s, error));
}

void screening_end(screening *s)
{
    health_destroy(s->samples);
    s->samples = NULL;
}

bool screening_finds(const screening *s, finding_kind kind, int mic)
{
    const channel_health *verdict = &s->verdicts[mic];
    const bool finds[N_OWN_FINDINGS] = {
        verdict->state == CHANNEL_DEAD, verdict->state == CHANNEL_NOISY,
        verdict->is_clipped && verdict->state == CHANNEL_GOOD, verdict->n_bad > 0};
    return finds[kind];
}

/* Bad by its level alone. */
static bool is_apart(const channel_health *verdict)
{
    return verdict->state != CHANNEL_GOOD && isfinite(verdict->against_db) &&
           verdict->stuck_share == 0;
}

/* With most channels bad, the median is a bad one's, and the healthy ones stand apart. */
static bool is_unsure(const screening *s, int mic)
{
    return s->is_split && is_apart(&s->verdicts[mic]);
}

static void describe(const screening *s, finding_kind kind, const channel_health *first, char *text,
                     size_t size)
{
    if (kind == FINDING_DEAD && first->stuck_share > 0)
        snprintf(text, size, "dead (silent or stuck for %.0f %% of the time)",
                 100 * first->stuck_share);
    else if (kind == FINDING_DEAD && isinf(first->against_db))
        snprintf(text, size, "dead (silent or stuck)");
    else if (kind == FINDING_DEAD)
        snprintf(text, size, "dead (silent or stuck, %.0f dB below the median)",
                 -first->against_db);
    else if (kind == FINDING_NOISY)
        snprintf(text, size, "noisy (louder than the median by %.0f dB)", first->against_db);
    else if (kind == FINDING_CLIPPED)
        snprintf(text, size,
                 "clipped, first at %.3f s, which lowers levels and adds overtones; lower the "
                 "recorder's gain",
                 s->start_s + first->first_clip_s);
    else
        snprintf(text, size, "not finite or too large in places, first at %.3f s",
                 s->start_s + first->first_bad_s);
}

static void word_finding(screening *s, finding_kind kind, const bool *is_bad, bool leaves_out)
{
    const take_rig *mics = &s->microphones->mics;
    finding *found = &s->findings[kind];
    static const char *const codes[N_OWN_FINDINGS] = {NOTICE_DEAD_CHANNELS, NOTICE_NOISY_CHANNELS,
                                                      NOTICE_CLIPPED_CHANNELS, NOTICE_NOT_FINITE};
    int count = 0, first = 0;
    bool must_go[BC_MAX_MICS];
    found->n_sure = 0;
    for (int m = 0; m < mics->array.n_mics; m++) {
        must_go[m] = is_bad[m] || screening_finds(s, kind, m);
        if (!screening_finds(s, kind, m))
            continue;
        first = count == 0 ? m : first;
        found->channels[count++] = mics->channels[m];
        if (!is_unsure(s, m))
            found->sure[found->n_sure++] = mics->channels[m];
    }
    found->code = NULL;
    found->n_channels = count;
    found->remedy[0] = '\0';
    if (count == 0)
        return;
    const bool may_be_healthy = kind <= FINDING_NOISY && found->n_sure < count;
    const channel_subject who = findings_name_channels(found->channels, count);
    char text[sizeof found->text] = "", list[REMEDY_SIZE];
    const int length = snprintf(text, sizeof text, "%s %s %s", who.name, who.verb,
                                may_be_healthy ? "the only healthy ones, or else " : "");
    describe(s, kind, &s->verdicts[first], text + length, sizeof text - length);
    memcpy(found->text, text, sizeof text);
    findings_list_exclusions(mics, must_go, list, sizeof list);
    found->code = may_be_healthy ? NOTICE_TWO_GROUPS : codes[kind];
    if (!may_be_healthy)
        snprintf(found->remedy, sizeof found->remedy, "--exclude %s", list);
    if (may_be_healthy)
        snprintf(found->warning, sizeof found->warning,
                 "%s; they stay in, so listen to both groups and give --exclude the bad one", text);
    else if (leaves_out && kind <= FINDING_NOISY)
        snprintf(found->warning, sizeof found->warning,
                 "%s, and left out as by --exclude %s; --keep-bad-channels overrides that", text,
                 list);
    else
        snprintf(found->warning, sizeof found->warning, "%s; --exclude %s leaves %s out", text,
                 list, who.pronoun);
}

/* A device's own channels are known to be right. Where channels are shifted, --exclude would leave
 * every microphone in its neighbour's place, so that remedy is withdrawn. */
static void judge_shift(screening *s)
{
    const rig *r = s->microphones;
    finding *found = &s->findings[FINDING_SHIFTED];
    s->shift = s->samples && !r->has_own_channels
                   ? shift_find_by_level(&r->mics, s->samples, r->n_channels)
                   : 0;
    found->code = s->shift != 0 ? NOTICE_SHIFTED_CHANNELS : NULL;
    if (!found->code)
        return;
    shift_word_remedy(&r->mics, r->n_channels, s->shift, found->remedy, sizeof found->remedy);
    snprintf(found->warning, sizeof found->warning,
             "dead channels are read while as many live ones are not, so the microphones may be on "
             "others, and "
             "the map in the wrong place; %.200s takes the live ones. Run `beamcam check` first: a "
             "dead microphone beside a spare channel looks the same",
             found->remedy);
    finding *dead = &s->findings[FINDING_DEAD];
    memcpy(dead->warning, dead->text, sizeof dead->text);
    dead->remedy[0] = '\0';
}

void screening_judge(screening *s)
{
    rig *r = s->microphones;
    const int n_mics = r->mics.array.n_mics;
    if (s->samples)
        health_judge(s->samples, n_mics, r->mics.channels, s->gains, s->verdicts);
    else
        health_compare(n_mics, s->gains, s->verdicts);
    int n_used = 0, n_apart = 0, n_good = 0;
    for (int m = 0; m < n_mics; m++) {
        n_used += s->gains[m] != 0;
        n_apart += is_apart(&s->verdicts[m]);
    }
    s->is_split = n_apart > 1 && 3 * n_apart >= n_used;
    bool is_bad[BC_MAX_MICS] = {false};
    for (int m = 0; m < n_mics; m++) {
        is_bad[m] = s->verdicts[m].state != CHANNEL_GOOD && !is_unsure(s, m);
        n_good += s->gains[m] != 0 && !is_bad[m];
    }
    const bool leaves_out = s->may_leave_out && n_good >= 2;
    for (int m = 0; m < n_mics; m++) {
        const double gain = leaves_out && is_bad[m] ? 0 : s->gains[m];
        s->has_changed |= gain != r->gains[m];
        r->gains[m] = gain;
    }
    for (finding_kind kind = 0; kind < N_OWN_FINDINGS; kind++)
        word_finding(s, kind, is_bad, leaves_out);
    judge_shift(s);
}

/* For each microphone in use, the first one that has the same samples; else -1. Returns how many
 * different sounds there are. */
static int find_originals(const screening *s, int *originals)
{
    const rig *r = s->microphones;
    int n_sounds = 0;
    for (int m = 0; m < r->mics.array.n_mics; m++) {
        const double power = s->verdicts[m].power;
        originals[m] = r->gains[m] != 0 && power > 0 ? m : -1;
        for (int n = 0; n < m && originals[m] == m; n++)
            if (s->verdicts[n].power == power && originals[n] == n &&
                health_step_power(s->samples, r->mics.channels[n]) ==
                    health_step_power(s->samples, r->mics.channels[m]))
                originals[m] = n;
        n_sounds += originals[m] == m;
    }
    return n_sounds;
}

/* A simulation gives the same samples to microphones that mirror each other about the source. */
static bool is_excused(const mic_array *array, int one, int other, const double *source_m)
{
    if (!source_m)
        return false;
    const double *first = array->positions_m[one], *second = array->positions_m[other];
    const double detour_m =
        aperture_distance(first, source_m) - aperture_distance(second, source_m);
    double middle_m[3];
    aperture_find_middle((const double *)array->positions_m, array->n_mics, middle_m);
    const double skew_m = aperture_distance(first, middle_m) - aperture_distance(second, middle_m);
    return fmax(fabs(detour_m), fabs(skew_m)) <= same_path_share * aperture_distance(first, second);
}

void screening_judge_copies(screening *s, const double *source_m)
{
    const take_rig *mics = &s->microphones->mics;
    finding *found = &s->findings[FINDING_COPIED];
    found->code = NULL;
    found->n_channels = 0;
    if (!s->samples || s->is_simulated)
        return;
    int originals[BC_MAX_MICS];
    bool is_copied[BC_MAX_MICS] = {false};
    const bool is_one_sound = find_originals(s, originals) == 1;
    bool has_false_copy = false;
    int repeats[BC_MAX_MICS], n_repeats = 0;
    for (int m = 0; m < mics->array.n_mics; m++) {
        if (originals[m] < 0 || originals[m] == m)
            continue;
        has_false_copy |= is_one_sound || !is_excused(&mics->array, m, originals[m], source_m);
        is_copied[m] = is_copied[originals[m]] = true;
        repeats[n_repeats++] = mics->channels[m];
    }
    if (!has_false_copy)
        return;
    for (int m = 0; m < mics->array.n_mics; m++)
        if (is_copied[m])
            found->channels[found->n_channels++] = mics->channels[m];
    found->code = NOTICE_COPIED_CHANNELS;
    found->n_sure = found->n_channels;
    memcpy(found->sure, found->channels, sizeof found->sure);
    char later[120];
    snprintf(later, sizeof later, "%s repeat%s", findings_name_channels(repeats, n_repeats).name,
             n_repeats == 1 ? "s" : "");
    snprintf(found->text, sizeof found->text,
             "%s hold copies of %s (%s an earlier one), which only a simulation with no noise "
             "gives, so the map may show a false source; check the recorder's routing",
             findings_name_channels(found->channels, found->n_channels).name,
             is_one_sound ? "one sound" : "each other", later);
    memcpy(found->warning, found->text, sizeof found->text);
    char list[TEXT_CHANNELS_SIZE];
    found->remedy[0] = '\0';
    if (2 * findings_list_exclusions(mics, is_copied, list, sizeof list) <= mics->array.n_mics)
        snprintf(found->remedy, sizeof found->remedy, "--exclude %s", list);
}

bc_notice screening_notice(const screening *s, finding_kind kind)
{
    const finding *found = &s->findings[kind];
    return (bc_notice){sizeof(bc_notice), found->code,     found->warning,
                       found->remedy,     found->channels, found->n_channels};
}

void screening_add_new_notices(const screening *s, notice_list *list)
{
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++) {
        const bc_notice found = screening_notice(s, kind);
        if (found.code && !notices_cover(list, &found))
            notices_insert(list, list->count, found);
    }
}
