/* An array that is mirrored or turned hears a source in a mirrored or turned direction. One source
 * cannot tell all of those apart, so the likeliest mistake that fits is named. */
#include "src/toolkit/checks/findings.h"

#include "src/common/level.h"
#include "src/common/symmetry.h"

#include <stdio.h>
#include <string.h>

/* How rough an aim may be, and how much worse a likelier mistake may fit. */
static const double rough_deg = 8, preference_deg = 5;
/* Of the source's distance: an array that far off the z axis is moved too much by a turn. */
static const double off_axis_share = 0.03;

typedef struct {
    bool mirrors;
    double turn_deg;
} change;

/* Mirroring and turning come before --tilt, so they are judged with that undone. */
static void stand_upright(const take_rig *rig, double direction[3])
{
    const double tilt_rad = rig->array.pose.tilt_rad, y = direction[1], z = direction[2];
    direction[1] = cos(tilt_rad) * y - sin(tilt_rad) * z;
    direction[2] = sin(tilt_rad) * y + cos(tilt_rad) * z;
}

static double find_miss_deg(const double heard[3], change mend, const double aim[3])
{
    const double x = mend.mirrors ? -heard[0] : heard[0], turn = mend.turn_deg * M_PI / 180;
    const double moved[3] = {cos(turn) * x - sin(turn) * heard[1],
                             sin(turn) * x + cos(turn) * heard[1], heard[2]};
    return 2 * to_degrees(asin(fmin(aperture_distance(moved, aim) / 2, 1)));
}

/* The options replace those that the rig has already, so they hold both changes. */
static void word_options(const take_rig *rig, change mend, char *text, size_t size)
{
    const double turn_deg =
        remainder(mend.turn_deg + (mend.mirrors ? -1 : 1) * to_degrees(rig->array.pose.rotate_rad),
                  360) +
        0;
    const int length = snprintf(text, size, "%s",
                                !mend.mirrors                 ? ""
                                : rig->array.pose.is_mirrored ? "--no-mirror"
                                                              : "--mirror");
    if (turn_deg != 0 || rig->array.pose.rotate_rad != 0 || !mend.mirrors)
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

/* --mirror and --rotate act about the origin, so they would move such an array as well. */
static void check_pivot(fault *found, const take_rig *rig, const double middle_m[3],
                        const double aim_m[3])
{
    double upright_m[3] = {middle_m[0], middle_m[1], middle_m[2]};
    stand_upright(rig, upright_m);
    if (hypot(upright_m[0], upright_m[1]) <= off_axis_share * aperture_distance(middle_m, aim_m))
        return;
    snprintf(found->message, sizeof found->message,
             "the array is mirrored or turned, if the aim is right, and it lies off the origin, "
             "about which --mirror and --rotate act; correct its positions, or give --centre and "
             "check again with --aim measured from its middle");
    found->remedy[0] = '\0';
}

void findings_seek_orientation(fault_list *list, const evidence *heard, const double aim_m[3])
{
    const mic_array *array = &heard->rig->array;
    const symmetry form = symmetry_find((const double *)array->positions_m, array->n_mics);
    double found[3], aim[3];
    memcpy(found, list->direction, sizeof found);
    aperture_find_direction(form.middle, aim_m, aim);
    /* What the array's form cannot tell is taken from the aim. */
    symmetry_settle(&form, found, aim);
    const double miss_deg = find_miss_deg(found, (change){0}, aim);
    char where[160];
    snprintf(where, sizeof where,
             "the source is heard at azimuth %.0f and elevation %.0f degrees, and --aim puts it at "
             "%.0f and %.0f",
             to_degrees(atan2(found[0], found[2])), to_degrees(asin(found[1])),
             to_degrees(atan2(aim[0], aim[2])), to_degrees(asin(aim[1])));
    stand_upright(heard->rig, found);
    stand_upright(heard->rig, aim);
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
    if (seek_change(list, heard->rig, found, aim, where)) {
        check_pivot(&list->faults[list->n_faults - 1], heard->rig, form.middle, aim_m);
        return;
    }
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
