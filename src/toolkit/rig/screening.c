#include "src/toolkit/rig/screening.h"

#include <stdio.h>
#include <string.h>

bool screening_start(screening *s, rig *microphones, const settings *set, const sound_facts *facts,
                     double memory_s, bc_error *error)
{
    s->microphones = microphones;
    s->start_s = set->start_s;
    s->may_leave_out = !set->keeps_bad_channels;
    memcpy(s->gains, microphones->gains, sizeof s->gains);
    return !facts || (s->samples = health_create(facts, memory_s, error));
}

void screening_end(screening *s)
{
    health_destroy(s->samples);
}

bool screening_finds(const screening *s, finding_kind kind, int mic)
{
    const channel_health *verdict = &s->verdicts[mic];
    const bool finds[N_FINDINGS] = {verdict->state == CHANNEL_DEAD, verdict->state == CHANNEL_NOISY,
                                    verdict->is_clipped && verdict->state == CHANNEL_GOOD,
                                    verdict->n_bad > 0};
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
    static const char *const codes[N_FINDINGS] = {NOTICE_DEAD_CHANNELS, NOTICE_NOISY_CHANNELS,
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
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++)
        word_finding(s, kind, is_bad, leaves_out);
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
