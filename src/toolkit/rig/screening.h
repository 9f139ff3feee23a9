/* Watches a rig's channels, leaves out those that are dead or noisy, and words the warnings. */
#ifndef BEAMCAM_SCREENING_H
#define BEAMCAM_SCREENING_H

#include "src/toolkit/checks/findings.h"
#include "src/toolkit/checks/health.h"
#include "src/toolkit/rig/rig.h"

typedef enum {
    FINDING_DEAD,
    FINDING_NOISY,
    FINDING_CLIPPED,
    FINDING_NOT_FINITE,
    N_OWN_FINDINGS, /* those above are of a channel by itself */
    FINDING_COPIED = N_OWN_FINDINGS,
    FINDING_SHIFTED,
    N_FINDINGS
} finding_kind;

enum { CHANNEL_WARNING_SIZE = FINDING_SIZE + REMEDY_SIZE + 96 };

typedef struct {
    const char *code; /* NULL: nothing is found */
    /* The warning is the text with what is done about it. */
    char text[FINDING_SIZE], warning[CHANNEL_WARNING_SIZE],
        remedy[REMEDY_SIZE + sizeof "--exclude"];
    int n_channels, channels[BC_MAX_MICS];
    int n_sure, sure[BC_MAX_MICS]; /* those, but for the ones that may be healthy */
} finding;

typedef struct {
    rig *microphones;
    health *samples; /* NULL for matrices */
    double start_s;
    bool may_leave_out, has_changed;
    bool is_split;             /* a third or more stand apart by their level */
    bool is_simulated;         /* so its channels have no noise of their own */
    int shift;                 /* that the levels of the unused channels suggest, or 0 */
    double gains[BC_MAX_MICS]; /* as the user gave them */
    channel_health verdicts[BC_MAX_MICS];
    finding findings[N_FINDINGS];
} screening;

/* With no facts there are no samples, and the caller fills in the verdicts' powers. Borrows the
 * rig. */
bool screening_start(screening *s, rig *microphones, const settings *set, const sound_facts *facts,
                     double memory_s, bc_error *error);
void screening_end(screening *s);

/* Sets the rig's gains, and has_changed if they are not what they were. */
void screening_judge(screening *s);

/* After that, looks for channels that are the same sample for sample. A source at `source_m`, or
 * NULL, excuses those that lie as far from it, since a simulation with no noise gives just that. */
void screening_judge_copies(screening *s, const double *source_m);

bool screening_finds(const screening *s, finding_kind kind, int mic);

/* It has no code if nothing of that kind is found. */
bc_notice screening_notice(const screening *s, finding_kind kind);

/* Adds those that the list does not cover yet. */
void screening_add_new_notices(const screening *s, notice_list *list);

#endif
