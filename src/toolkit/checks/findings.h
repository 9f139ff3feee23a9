/* What `check` finds wrong with a set-up, and what it could not tell. */
#ifndef BEAMCAM_FINDINGS_H
#define BEAMCAM_FINDINGS_H

#include "src/io/sound/take.h"
#include "src/io/text.h"
#include "src/toolkit/checks/delays.h"

typedef enum {
    FAULT_DEAD,
    FAULT_NOISY,
    FAULT_CLIPPED,
    FAULT_COPIED,
    FAULT_LATE,
    LAST_EXCLUDED_FAULT = FAULT_LATE, /* up to here, --exclude is the remedy */
    FAULT_SHIFTED,
    FAULT_INVERTED,
    FAULT_SWAPPED,
    FAULT_PICKUP,
    FAULT_MISMATCH,
    FAULT_MIRRORED,
    FAULT_ROTATED
} fault_kind;

enum { MAX_FAULTS = 48, FINDING_SIZE = 400, REMEDY_SIZE = TEXT_CHANNELS_SIZE + 16 };

typedef struct {
    fault_kind kind;
    int n_channels, channels[BC_MAX_MICS]; /* from 0 */
    char message[FINDING_SIZE];
    char remedy[REMEDY_SIZE]; /* options, or "" if none mends it */
} fault;

/* Starts as zeros. */
typedef struct {
    int n_faults;
    fault faults[MAX_FAULTS];
    notice_list doubts;
    bool is_judged; /* the sound was clear enough to compare the channels */
    bool has_source;
    double direction[3]; /* of the loudest source */
} fault_list;

/* The list's last place takes whatever does not fit. */
PRINTF_LIKE(5)
fault *findings_add(fault_list *list, fault_kind kind, const int *channels, int n_channels,
                    const char *format, ...);

/* The public form, whose code is the fault's kind. It points into the fault. */
bc_notice findings_view(const fault *found);

/* For a sentence about some channels: "channel 5", "is" and "it", or "channels 3,7-9", "are" and
 * "them". A long list is cut short. */
typedef struct {
    char name[104];
    const char *verb, *pronoun;
} channel_subject;
channel_subject findings_name_channels(const int *channels, int count);

/* Lists the microphones that must go and those that the rig leaves out already, since a later
 * --exclude takes the place of an earlier one. Returns their count. */
int findings_list_exclusions(const take_rig *mics, const bool *must_go, char *text, size_t size);

/* What the other files of this folder look at. Row m of the spectra is the rig's microphone
 * mics[m]. */
typedef struct {
    const take_rig *rig;
    int mics[BC_MAX_MICS];
    int n_channels;  /* of the input */
    int level_shift; /* that the channels' levels suggest, or 0 */
    double aperture_m, speed_m_s;
    double distance_m; /* at which a source is expected */
    cross_spectra spectra;
} evidence;

/* pickup.c: a tone that is the same on every channel. Comes first, since the next one changes the
 * spectra. */
bool findings_seek_pickup(fault_list *list, const evidence *heard, bc_error *error);

/* wiring.c: shifted, inverted and swapped channels, and sound that does not fit the array. */
bool findings_seek_wiring(fault_list *list, const evidence *heard, bc_error *error);

/* lateness.c: channels that come much later than the array's size allows. */
typedef struct {
    const float *samples; /* [n_frames][n_channels] */
    int n_frames;
    double rate_hz;
} excerpt;
bool findings_seek_lateness(fault_list *list, const evidence *heard, const excerpt *part,
                            bc_error *error);

/* orientation.c: a mirrored or turned array, from where the source should be. */
void findings_seek_orientation(fault_list *list, const evidence *heard, const double aim_m[3]);

#endif
