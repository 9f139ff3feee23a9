#include "src/imager/advice/advice.h"

#include "src/common/axes.h"
#include "src/common/focus_kinds.h"
#include "src/common/level.h"
#include "src/imager/propagation/response.h"

#include <string.h>

enum { N_PROBES = 9 }; /* on each axis of the focus */
/* The sine of the angle by which the focus must reach past a plane to count as lying on that side.
 */
static const double least_side = 0.02;
/* Of a source: a mirror image this high is as good as the source. */
static const double mirror_share = 0.5;
/* An array is far from the origin if its middle is farther than its aperture, and that turns a view
 * by this sine, or changes the levels on a plane by this factor. */
static const double far_sine = 0.1, far_factor = 2;
/* A flow of Mach 0.3 gives about 0.2, and a map that is upside down over 1. */
static const double most_oddness = 0.6;

/* Finds the point of the focus that lies farthest on the side of a plane where less of it is. The
 * plane goes through the array's middle. Returns whether the focus reaches both sides. */
static bool find_far_side(const setup *s, const double normal[3], double point_m[3])
{
    const focus *points = &s->points;
    const double *middle = s->mics.form.middle;
    double sines[2] = {0}, farthest_m[2][3] = {{0}};
    focus_point point;
    for (int i = 0; focus_sample(points, N_PROBES, i, &point); i++) {
        double at[3];
        focus_position(points, point, at);
        const double sine = (aperture_dot(normal, at) - aperture_dot(normal, middle)) /
                            aperture_distance(at, middle);
        if (fabs(sine) > sines[sine > 0]) {
            sines[sine > 0] = fabs(sine);
            memcpy(farthest_m[sine > 0], at, sizeof at);
        }
    }
    memcpy(point_m, farthest_m[sines[1] < sines[0]], sizeof *farthest_m);
    return fmin(sines[0], sines[1]) > least_side;
}

/* An array that is not quite flat tells the sides apart in a high band. */
static bool holds_mirror_images(const setup *s, double *shares)
{
    const symmetry *form = &s->mics.form;
    double point_m[3], image_m[3], share = 0;
    if (form->kind != SYMMETRY_FLAT || !find_far_side(s, form->axis, point_m))
        return false;
    for (int axis = 0; axis < 3; axis++)
        image_m[axis] = point_m[axis] - 2 * symmetry_height(form, point_m) * form->axis[axis];
    response_find(s, point_m, image_m, shares);
    for (int bin = 0; bin < s->band.count; bin++)
        share += shares[bin] / s->band.count;
    return share >= mirror_share;
}

static void check_flat(notice_list *out, const reading *r)
{
    const setup *s = r->ghosts.s;
    if (r->ghosts.mirror.share == 0 && !holds_mirror_images(s, r->ghosts.shares))
        return;
    static const char *const sides[] = {"left from right", "up from down", "front from back"};
    const char *which = "one side of it from the other";
    for (int axis = 0; axis < 3; axis++)
        which = fabs(s->mics.form.axis[axis]) > 0.99 ? sides[axis] : which;
    notices_raise(out, NOTICE_FLAT_ARRAY,
                  "the array is %s, and cannot tell %s: the map reaches both sides, so a source "
                  "also shows as its mirror image; keep the focus to one side",
                  s->mics.form.kind == SYMMETRY_FLAT ? "flat" : "nearly flat", which);
}

/* On a plane that holds the line, the second axis is range, and only the two sides are alike. */
static const char *find_line_fault(const setup *s)
{
    const focus *points = &s->points;
    const symmetry *form = &s->mics.form;
    const double *along = form->axis;
    const bool is_level = fabs(along[0]) > 0.99, is_upright = fabs(along[1]) > 0.99;
    /* The line, and its middle, along the map's own axes. */
    double way[3], middle_m[3], normal[3];
    axes_locate(points->axes, along, way);
    axes_locate(points->axes, form->middle, middle_m);
    const bool is_image = focus_is_image(points);
    if (is_image && ((fabs(way[0]) > 0.99 && points->height == 1 && !points->kind->is_closed) ||
                     (fabs(way[1]) > 0.99 && points->width == 1)))
        return NULL;
    const double off_plane_m =
        fabs(middle_m[2] - points->distance_m) + fabs(way[2]) * s->mics.widest.distance;
    if (is_image && !points->kind->is_angular &&
        off_plane_m < least_side * s->mics.widest.distance) {
        double point_m[3];
        axes_cross(along, points->axes[2], normal);
        return find_far_side(s, normal, point_m)
                   ? "one side of it from the other: a source shows on both"
                   : NULL;
    }
    return is_level     ? "up from down: a source shows as a streak"
           : is_upright ? "left from right: a source shows as a streak"
                        : "directions round that line apart: a source shows as a streak";
}

static void check_line(notice_list *out, const setup *s)
{
    const char *fault = find_line_fault(s);
    if (fault)
        notices_raise(out, NOTICE_LINE_ARRAY, "the microphones lie in a line, which cannot tell %s",
                      fault);
}

static void check_aliasing(notice_list *out, const ghost_pair *found)
{
    if (found->share > 0)
        notices_raise(out, NOTICE_ALIASING,
                      "the array aliases: a source at azimuth %.0f and elevation %.0f degrees also "
                      "shows at %.0f and %.0f, within %.1f dB, and either may be the real one; a "
                      "lower or wider --band tells them apart",
                      round_to(to_degrees(found->source.azimuth_rad), 1),
                      round_to(to_degrees(found->source.elevation_rad), 1),
                      round_to(to_degrees(found->lobe.azimuth_rad), 1),
                      round_to(to_degrees(found->lobe.elevation_rad), 1),
                      fmax(fabs(10 * log10(found->share)), 0.1));
}

/* A plane may well be given in a room's coordinates, and then only its levels suffer. */
static void check_origin(notice_list *out, const setup *s)
{
    static const double origin[3] = {0};
    const double *middle = s->mics.form.middle;
    const double offset_m = aperture_distance(middle, origin);
    double at[3];
    const focus *points = &s->points;
    const bc_spot centre = {
        .col = points->width / 2, .row = points->height / 2, .slice = points->depth / 2};
    focus_position(points, focus_pixel(points, focus_number(points, &centre)), at);
    const double gain = pow(aperture_distance(at, middle) / aperture_distance(at, origin), 2);
    const bool is_plane = s->config.focus != BC_FOCUS_VIEW && !points->kind->is_angular;
    if (offset_m <= s->mics.widest.distance ||
        (is_plane ? fmax(gain, 1 / gain) < far_factor : offset_m < far_sine * s->points.distance_m))
        return;
    notice far;
    notice_set(&far, NOTICE_FAR_FROM_ORIGIN,
               "the array's middle is %.2g m from the origin, %s; --centre moves the array to the "
               "origin%s",
               offset_m,
               is_plane ? "and levels and angles are those at the origin"
                        : "and the map is laid out round the origin, so its peaks may be false",
               is_plane ? ", and the focus must then be measured from there" : "");
    if (!is_plane)
        notice_set_remedy(&far, "--centre");
    notices_add(out, &far);
}

static void check_focus(notice_list *out, const setup *s)
{
    double distance_m;
    focus_nearest(&s->points, (const double[3]){0}, &distance_m);
    bool touches = distance_m < 0.01 * s->mics.widest.distance;
    for (int m = 0; m < s->mics.count && !touches; m++) {
        focus_nearest(&s->points, s->mics.positions_m[m], &distance_m);
        touches = distance_m < 0.01 * s->mics.widest.distance;
    }
    if (touches)
        notices_raise(
            out, NOTICE_FOCUS_TOUCHES_ARRAY,
            "the focus touches the origin or a microphone, where levels mean nothing; move it %s",
            focus_kind_has_distance(s->config.focus) ? "with --distance" : "away from the array");
}

static bool reaches_flow(const setup *s)
{
    focus_point point;
    for (int i = 0; focus_sample(&s->points, N_PROBES, i, &point); i++)
        if (setup_is_beyond_layer(s, point))
            return true;
    return s->points.kind->is_list &&
           shear_is_beyond(s->air.layer, s->points.box_m[2][s->air.layer.side > 0]);
}

static void check_air(notice_list *out, const setup *s)
{
    if (s->air.layer.side != 0 && !reaches_flow(s))
        notices_raise(
            out, NOTICE_UNUSED_FLOW,
            "all the focus lies on the array's side of --shear-layer %g, in still air, so the "
            "flow is not applied; the layer belongs between the array and the sources",
            s->air.layer.z_m);
    if (s->air.given && s->air.given->oddness > most_oddness)
        notices_raise(out, NOTICE_ODD_TRAVEL_TIMES,
                      "the travel times change over the map quite unlike straight paths, so it may "
                      "be false; check that they are "
                      "seconds, that their rows follow the map's pixels from the top left and "
                      "their columns the "
                      "array, and that --speed is about right");
}

void advice_check_geometry(notice_list *out, const setup *s, const reading *r)
{
    check_origin(out, s);
    check_focus(out, s);
    check_air(out, s);
    if (s->mics.form.kind == SYMMETRY_LINE)
        check_line(out, s);
    else
        check_flat(out, r);
    check_aliasing(out, &r->ghosts.grating);
}
