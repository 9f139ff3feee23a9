/* An array that is mirrored or turned hears a source in a mirrored or turned direction. One source
 * cannot tell all of those apart, so the likeliest mistake that fits is named. */
#include "src/toolkit/checks/findings.h"

#include "src/common/aperture.h"
#include "src/common/level.h"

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

/* From the array's middle. */
static void find_aim(const mic_array *array, const double aim_m[3], double aim[3])
{
    memcpy(aim, aim_m, sizeof(double[3]));
    for (int m = 0; m < array->n_mics; m++)
        for (int axis = 0; axis < 3; axis++)
            aim[axis] -= array->positions_m[m][axis] / array->n_mics;
    const double length_m = fmax(sqrt(aperture_dot(aim, aim)), 1e-9);
    for (int axis = 0; axis < 3; axis++)
        aim[axis] /= length_m;
}

/* A flat array cannot tell which side the source is on, so that is taken from the aim. Its normal
 * is that of the largest triangle on the widest pair. */
static void settle_plane(const mic_array *array, mic_pair widest, double found[3],
                         const double aim[3])
{
    const double *from = array->positions_m[widest.first], *to = array->positions_m[widest.second];
    double normal[3] = {0};
    for (int m = 0; m < array->n_mics; m++) {
        const double *at = array->positions_m[m];
        double cross[3];
        for (int axis = 0, a = 1, b = 2; axis < 3; a = b, b = axis++)
            cross[axis] =
                (to[a] - from[a]) * (at[b] - from[b]) - (to[b] - from[b]) * (at[a] - from[a]);
        if (aperture_dot(cross, cross) > aperture_dot(normal, normal))
            memcpy(normal, cross, sizeof normal);
    }
    if (!aperture_is_flat((const double *)array->positions_m, array->n_mics, from, normal,
                          0.1 * widest.distance))
        return;
    const double square = aperture_dot(normal, normal), along = aperture_dot(normal, found);
    for (int axis = 0; axis < 3 && along * aperture_dot(normal, aim) < 0; axis++)
        found[axis] -= 2 * along / square * normal[axis];
}

/* A line hears only the angle from itself, so the direction round it is taken from the aim. */
static void settle_line(const mic_array *array, mic_pair widest, double found[3],
                        const double aim[3])
{
    const double *from = array->positions_m[widest.first], *to = array->positions_m[widest.second];
    double line[3];
    for (int axis = 0; axis < 3; axis++)
        line[axis] = (to[axis] - from[axis]) / widest.distance;
    const double cosines[2] = {aperture_dot(line, found), aperture_dot(line, aim)};
    const double ratio =
        sqrt(fmax(1 - cosines[0] * cosines[0], 0) / fmax(1 - cosines[1] * cosines[1], 1e-9));
    for (int axis = 0; axis < 3; axis++)
        found[axis] = cosines[0] * line[axis] + ratio * (aim[axis] - cosines[1] * line[axis]);
}

/* The options replace those that the rig has already, so they hold both changes. */
static void word_options(const take_rig *rig, change mend, char *text, size_t size)
{
    const double turn_deg =
        remainder(mend.turn_deg + (mend.mirrors ? -1 : 1) * to_degrees(rig->rotate_rad), 360) + 0;
    const int length = snprintf(text, size, "%s",
                                !mend.mirrors      ? ""
                                : rig->is_mirrored ? "--no-mirror"
                                                   : "--mirror");
    if (turn_deg != 0 || rig->rotate_rad != 0 || !mend.mirrors)
        snprintf(text + length, size - length, "%s--rotate %g", length ? " " : "", turn_deg);
}

/* With or without a mirror, some turn brings one source round to the aim. */
static change find_turn(const double found[3], bool mirrors, const double aim[3])
{
    const double turn_rad = atan2(aim[1], aim[0]) - atan2(found[1], mirrors ? -found[0] : found[0]);
    return (change){mirrors, 5 * round(remainder(to_degrees(turn_rad), 360) / 5)};
}

static void name_change(fault_list *list, const take_rig *rig, change mend, change rival,
                        const char *where)
{
    char what[48], otherwise[48];
    if (mend.mirrors)
        snprintf(what, sizeof what, "mirrored%s", mend.turn_deg != 0 ? " and turned" : "");
    else
        snprintf(what, sizeof what, "turned by %.0f degrees",
                 mend.turn_deg == 180 ? 180 : -mend.turn_deg);
    word_options(rig, rival, otherwise, sizeof otherwise);
    fault *found = findings_add(list, mend.mirrors ? FAULT_MIRRORED : FAULT_ROTATED, NULL, 0,
                                "the array is %s, if the aim is right: %s. Check the remedy with "
                                "the source elsewhere; if it fails there, %s is the right one",
                                what, where, otherwise);
    word_options(rig, mend, found->remedy, REMEDY_SIZE);
}

/* Likeliest first. */
static const change usual_mends[] = {{true, 0},   {false, 180}, {false, 90}, {false, -90},
                                     {true, 180}, {true, 90},   {true, -90}};
enum { N_USUAL = sizeof usual_mends / sizeof *usual_mends };

static bool seek_change(fault_list *list, const take_rig *rig, const double found[3],
                        const double aim[3], const char *where)
{
    change mends[N_USUAL + 1];
    memcpy(mends, usual_mends, sizeof usual_mends);
    mends[N_USUAL] = find_turn(found, false, aim);
    const double miss_deg = find_miss_deg(found, (change){0}, aim);
    double least_deg = INFINITY;
    for (int i = 0; i <= N_USUAL; i++)
        least_deg = fmin(least_deg, find_miss_deg(found, mends[i], aim));
    for (const change *mend = mends; mend <= mends + N_USUAL; mend++) {
        const double left_deg = find_miss_deg(found, *mend, aim);
        if (left_deg <= least_deg + preference_deg && left_deg < miss_deg / 2 &&
            (mend->mirrors || fabs(mend->turn_deg) > 25) && left_deg < 2 * rough_deg) {
            name_change(list, rig, *mend, find_turn(found, !mend->mirrors, aim), where);
            return true;
        }
    }
    return false;
}

void findings_seek_orientation(fault_list *list, const evidence *heard, const double aim_m[3])
{
    const mic_array *array = &heard->rig->array;
    mic_pair closest, widest;
    aperture_find_pairs((const double *)array->positions_m, array->n_mics, &closest, &widest);
    double found[3], aim[3];
    memcpy(found, list->direction, sizeof found);
    find_aim(array, aim_m, aim);
    if (aperture_is_line((const double *)array->positions_m, array->n_mics, widest))
        settle_line(array, widest, found, aim);
    else
        settle_plane(array, widest, found, aim);
    const double miss_deg = find_miss_deg(found, (change){0}, aim);
    char where[160];
    snprintf(where, sizeof where,
             "the source is heard at azimuth %.0f and elevation %.0f degrees, and --aim puts it at "
             "%.0f and %.0f",
             to_degrees(atan2(found[0], found[2])), to_degrees(asin(found[1])),
             to_degrees(atan2(aim[0], aim[2])), to_degrees(asin(aim[1])));
    if (miss_deg <= rough_deg) {
        double nearest_deg = INFINITY;
        for (int i = 0; i < N_USUAL; i++)
            nearest_deg = fmin(nearest_deg, find_miss_deg(aim, usual_mends[i], aim));
        if (nearest_deg < 2 * rough_deg)
            notices_raise(
                &list->doubts, NOTICE_NOT_JUDGED,
                "the aim is too near the x or the y axis, or a diagonal, to show every mirror "
                "image; put the source 30 degrees aside, and 15 up");
        return;
    }
    if (seek_change(list, heard->rig, found, aim, where))
        return;
    if (miss_deg > 2 * rough_deg) {
        findings_add(list, FAULT_MISMATCH, NULL, 0,
                     "%s, which no mirror or turn explains; check --aim, --unit and --speed, and "
                     "that no other source is louder",
                     where);
    } else {
        notices_raise(&list->doubts, NOTICE_NOT_JUDGED,
                      "%s: the aim is rough, or the array is a little turned or of another size; "
                      "measure where the source is, and check again",
                      where);
    }
}
