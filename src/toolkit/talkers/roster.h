/* Turns votes into talkers: who is there, where, and whether each is speaking. */
#ifndef BEAMCAM_ROSTER_H
#define BEAMCAM_ROSTER_H

#include "src/beamcam_toolkit.h"
#include "src/toolkit/talkers/votes.h"

enum { N_BEARINGS = 180 };

typedef struct {
    int id; /* from 1; 0 for a slot that is free */
    bool is_speaking;
    double azimuth_rad, elevation_rad, confidence;
    double power; /* of its sound, which talkers.c measures */

    double speed_rad_s;
    double covariance[3];     /* of azimuth a and speed s: (a a), (a s), (s s) */
    double quiet_s, spoken_s; /* since the last votes; and with votes, in all */
} talker;

/* Starts as zeros. */
typedef struct {
    talker slots[BC_MAX_TALKERS];
    int last_id;
    /* Recent votes by azimuth, their elevations summed likewise, and for how long each has stood
     * out. */
    float tally[N_BEARINGS], elevations[N_BEARINGS], risen_s[N_BEARINGS];
    float fresh[N_BEARINGS]; /* the newest block's part of the tally */
} roster;

void roster_update(roster *all, const vote *votes, int n_votes, double step_s);

/* For sound that does not follow the last. Everybody is remembered, and nobody speaks. */
void roster_interrupt(roster *all);

#endif
