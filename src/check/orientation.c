/* An array that is mirrored or turned hears a source in a mirrored or turned direction. One source
 * cannot tell all of those apart, so the likeliest mistake that fits is named. */
#include "src/check/findings.h"

#include "src/aperture.h"
#include "src/level.h"

#include <stdio.h>
#include <string.h>

/* How rough an aim may be, and how much worse a likelier mistake may fit. */
static const double rough_deg = 8, preference_deg = 5;

typedef struct {
    bool mirrors;
    double turn_deg;
} change;

static double find_miss_deg(const double heard[3], change mend, const double aim[3])
{
    const double x = mend.mirrors ? -heard[0] : heard[0], turn = mend.turn_deg * M_PI / 180;
    const double moved[3] = {cos(turn) * x - sin(turn) * heard[1],
                             sin(turn) * x + cos(turn) * heard[1], heard[2]};
    return 2 * to_degrees(asin(fmin(aperture_distance(moved, aim) / 2, 1)));
}

/* Both from the array's middle. A flat array cannot tell which side the source is on. */
static void find_directions(const fault_list *list, const evidence *heard, const double aim_m[3],
                            double found[3], double aim[3])
{
    const mic_array *array = &heard->rig->array;
    bool is_flat = true;
    memcpy(aim, aim_m, sizeof(double[3]));
    for (int m = 0; m < array->n_mics; m++) {
        for (int axis = 0; axis < 3; axis++)
            aim[axis] -= array->positions_m[m][axis] / array->n_mics;
        is_flat &=
            fabs(array->positions_m[m][2] - array->positions_m[0][2]) < 0.1 * heard->aperture_m;
    }
    const double length_m = fmax(aperture_distance(aim, (const double[3]){0}), 1e-9);
    for (int axis = 0; axis < 3; axis++)
        aim[axis] /= length_m, found[axis] = list->direction[axis];
    found[2] = is_flat ? copysign(found[2], aim[2]) : found[2];
}

/* A line hears only the angle from itself, so the direction round it is taken from the aim. */
static void settle_line(const evidence *heard, double found[3], const double aim[3])
{
    const mic_array *array = &heard->rig->array;
    mic_pair closest, widest;
    aperture_find_pairs((const double *)array->positions_m, array->n_mics, &closest, &widest);
    if (!aperture_is_line((const double *)array->positions_m, array->n_mics, widest))
        return;
    double line[3], cosines[2] = {0};
    for (int axis = 0; axis < 3; axis++) {
        line[axis] =
            (array->positions_m[widest.second][axis] - array->positions_m[widest.first][axis]) /
            widest.distance;
        cosines[0] += line[axis] * found[axis], cosines[1] += line[axis] * aim[axis];
    }
    const double ratio =
        sqrt(fmax(1 - cosines[0] * cosines[0], 0) / fmax(1 - cosines[1] * cosines[1], 1e-9));
    for (int axis = 0; axis < 3; axis++)
        found[axis] = cosines[0] * line[axis] + ratio * (aim[axis] - cosines[1] * line[axis]);
}

/* The options replace those that the rig has already, so they hold both changes. */
static void name_change(fault_list *list, const take_rig *rig, change mend, const char *where)
{
    const double turn_deg =
        remainder(mend.turn_deg + (mend.mirrors ? -1 : 1) * to_degrees(rig->rotate_rad), 360) + 0;
    fault *found =
        mend.mirrors
            ? findings_add(
                  list, FAULT_MIRRORED, NULL, 0,
                  "the array is mirrored%s: %s; a second source elsewhere would rule out a turn",
                  mend.turn_deg != 0 ? " and turned" : "", where)
            : findings_add(list, FAULT_ROTATED, NULL, 0,
                           "the array is turned by %.0f degrees: %s; a second source elsewhere "
                           "would rule out a mirror image",
                           mend.turn_deg == 180 ? 180 : -mend.turn_deg, where);
    const int length = snprintf(found->remedy, REMEDY_SIZE, "%s",
                                !mend.mirrors      ? ""
                                : rig->is_mirrored ? "--no-mirror"
                                                   : "--mirror");
    if (turn_deg != 0 || rig->rotate_rad != 0)
        snprintf(found->remedy + length, REMEDY_SIZE - length, "%s--rotate %g", length ? " " : "",
                 turn_deg);
}

void findings_seek_orientation(fault_list *list, const evidence *heard, const double aim_m[3])
{
    double found[3], aim[3];
    find_directions(list, heard, aim_m, found, aim);
    settle_line(heard, found, aim);
    const double miss_deg = find_miss_deg(found, (change){0}, aim);
    if (miss_deg <= rough_deg) {
        if (fmin(find_miss_deg(aim, (change){true, 0}, aim),
                 find_miss_deg(aim, (change){true, 180}, aim)) < 2 * rough_deg)
            findings_doubt(list, "the aim is too near the x or the y axis to show every mirror "
                                 "image; put the source 20 degrees or more aside, and 10 up");
        return;
    }
    /* Likeliest first. The last is any turn at all. */
    const change mends[] = {
        {true, 0},
        {false, 180},
        {false, 90},
        {false, -90},
        {true, 180},
        {true, 90},
        {true, -90},
        {false,
         5 * round(remainder(to_degrees(atan2(aim[1], aim[0]) - atan2(found[1], found[0])), 360) /
                   5)}};
    enum { N_MENDS = sizeof mends / sizeof *mends };
    double least_deg = INFINITY;
    for (int i = 0; i < N_MENDS; i++)
        least_deg = fmin(least_deg, find_miss_deg(found, mends[i], aim));
    char where[160];
    snprintf(where, sizeof where,
             "the source is heard at azimuth %.0f and elevation %.0f degrees, and --aim puts it at "
             "%.0f and %.0f",
             to_degrees(atan2(found[0], found[2])), to_degrees(asin(found[1])),
             to_degrees(atan2(aim[0], aim[2])), to_degrees(asin(aim[1])));
    for (const change *mend = mends; mend < mends + N_MENDS; mend++) {
        const double left_deg = find_miss_deg(found, *mend, aim);
        if (left_deg <= least_deg + preference_deg && left_deg < miss_deg / 2 &&
            (mend->mirrors || fabs(mend->turn_deg) > 25) && left_deg < 2 * rough_deg) {
            name_change(list, heard->rig, *mend, where);
            return;
        }
    }
    if (miss_deg > 2 * rough_deg)
        findings_add(list, FAULT_MISMATCH, NULL, 0,
                     "%s, which no mirror or turn explains; check --aim, --unit and --speed, and "
                     "that no other source is louder",
                     where);
}
