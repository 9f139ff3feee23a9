/* Watches a rig's channels, leaves out those that are dead or noisy, and words the warnings. */
#ifndef BEAMCAM_SCREENING_H
#define BEAMCAM_SCREENING_H

#include "src/check/health.h"
#include "src/cli/rig.h"

typedef enum {
    FINDING_DEAD,
    FINDING_NOISY,
    FINDING_CLIPPED,
    FINDING_NOT_FINITE,
    N_FINDINGS
} finding_kind;

typedef struct {
    rig *microphones;
    health *samples; /* NULL for matrices */
    double start_s;
    bool may_leave_out, has_changed;
    bool is_split;             /* a third or more stand apart by their level */
    double gains[BC_MAX_MICS]; /* as the user gave them */
    channel_health verdicts[BC_MAX_MICS];
    /* Each may be "". A warning is a finding with what is done about it. */
    char findings[N_FINDINGS][256], warnings[N_FINDINGS][440];
} screening;

/* With no facts there are no samples, and the caller fills in the verdicts' powers. Borrows the
 * rig. */
bool screening_start(screening *s, rig *microphones, const options *opts, const sound_facts *facts,
                     double memory_s, bc_error *error);
void screening_end(screening *s);

/* Sets the rig's gains, and has_changed if they are not what they were. */
void screening_judge(screening *s);

bool screening_finds(const screening *s, finding_kind kind, int mic);

/* With most channels bad, the median is a bad one's, and it is the healthy ones that stand apart.
 */
bool screening_is_unsure(const screening *s, int mic);

#endif
