#include "src/toolkit/settings/unused.h"

#include "src/common/focus_kinds.h"
#include "src/toolkit/settings/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const settings *set;
    char text[sizeof((notice){0}.text)];
} complaints;

/* `names` is a list such as "block|window", and `why` ends the sentence. */
static void complain(complaints *list, const char *names, const char *why)
{
    for (int i = 0; i < n_setting_rows; i++) {
        const char *name = setting_table[i].facts.name;
        if (!list->set->is_typed[i] || text_find_choice(names, name) < 0)
            continue;
        const size_t length = strlen(list->text);
        snprintf(list->text + length, sizeof list->text - length, "%s--%s has no effect %s",
                 length ? "; " : "", name, why);
    }
}

static void check_method(complaints *list)
{
    const bc_method method = list->set->config.method;
    if (method != BC_METHOD_DAS)
        complain(list, list->set->areas.count > 0 ? "precision" : "clip|precision",
                 "without --method das");
    if (method != BC_METHOD_DAS)
        complain(list, "integration", "without --method das");
    else if (list->set->areas.count == 0)
        complain(list, "integration", "without --region");
    if (method == BC_METHOD_CMF)
        complain(list, "steering", "with --method cmf");
    if (bc_method_describe(method)->gives_ratios ||
        list->set->config.weighting == BC_WEIGHTING_PHAT)
        complain(list, "reference-distance", "on a map of ratios");
    if (bc_method_describe(method)->finds_points && list->set->contour_step_db > 0)
        complain(list, "contours", "with this --method, which puts each source into single pixels");
    if (method != BC_METHOD_CAPON)
        complain(list, "loading", "without --method capon");
    if (method != BC_METHOD_FUNCTIONAL)
        complain(list, "gamma", "without --method functional");
    if (method != BC_METHOD_MUSIC)
        complain(list, "music-weights", "without --method music");
    if (method != BC_METHOD_MUSIC && method != BC_METHOD_ORTHOGONAL)
        complain(list, "sources", "without --method music or orthogonal");
    if (method != BC_METHOD_CLEAN_SC)
        complain(list, "damping", "without --method clean-sc");
    if (method != BC_METHOD_CLEAN_SC && method != BC_METHOD_DAMAS)
        complain(list, "iterations", "without --method clean-sc or damas");
    const bool keeps_diagonal =
        method == BC_METHOD_CAPON || method == BC_METHOD_FUNCTIONAL || method == BC_METHOD_MUSIC;
    if (keeps_diagonal && !list->set->keeps_diagonal)
        complain(list, "diagonal", "with this --method, which always keeps it");
}

static void check_focus(complaints *list, bool has_photo)
{
    static const char replaced[] =
        "beside a later --fov, --plane, --sphere, --corners, --volume or --points";
    static const char *const options[] = {
        [BC_FOCUS_PLANE] = "plane", "sphere", "corners", "volume", "points"};
    const settings *set = list->set;
    const bc_focus focus = settings_focus(set);
    for (bc_focus other = BC_FOCUS_PLANE; other <= BC_FOCUS_POINTS; other++)
        if (other != focus)
            complain(list, options[other], replaced);
    if (focus == BC_FOCUS_POINTS)
        complain(list, "size|contours", "with --points");
    else if (focus != BC_FOCUS_VOLUME && set->size[2] != 0)
        complain(list, "size", "in depth without --volume");
    if (!focus_kind_has_distance(focus))
        complain(list, "distance", "with --corners, --volume or --points");
    else if (set->distance.is_replaced)
        complain(list, "distance", "beside a later --plane, which ends with its own");
    /* It is also the camera's angle, unless that is given. */
    if (focus != BC_FOCUS_VIEW && (!has_photo || set->camera_fov_deg > 0))
        complain(list, "fov", replaced);
}

static void check_air(complaints *list)
{
    const double *mach = list->set->config.mach;
    if (!isnan(list->set->shear_layer_m) && mach[0] == 0 && mach[1] == 0)
        complain(list, "shear-layer", "without --flow");
    if (isnan(list->set->reference_m) && !isnan(list->set->humidity_percent))
        complain(list, "humidity", "without --reference-distance");
    if (isnan(list->set->temperature_c))
        complain(list, "temperature", "beside a later --speed");
    else
        complain(list, "speed", "beside a later --temperature");
}

static void check_input(complaints *list, const sound_facts *facts)
{
    if (!facts) {
        complain(list, "rate|raw|start|duration|block|window|overlap|echoes", "on matrices");
        return;
    }
    char why[64];
    snprintf(why, sizeof why, "on this input, which has its own rate of %g Hz", facts->rate_hz);
    if (facts->origin != SOUND_CARD && facts->rate_hz != list->set->rate_hz)
        complain(list, "rate", why);
    if (facts->origin == SOUND_CARD)
        complain(list, "raw", "on a card");
}

/* A track of talkers makes no map. */
static void check_talkers(complaints *list)
{
    complain(list,
             "band|block|window|overlap|average|weighting|reference-distance|subtract|new|echoes|"
             "fov|plane|corners|volume|points|flow|shear-layer|travel-times|humidity|method|"
             "steering|diagonal|clip|loading|gamma|sources|music-weights|damping|iterations|"
             "peaks|range|floor|backend|exact|precision",
             "with --talkers");
}

void unused_check(const settings *set, const sound_facts *facts, notice_bunch *out)
{
    complaints list = {set};
    const bool has_photo = set->camera || set->background;
    check_input(&list, facts);
    if (set->follows_talkers && set->commands == TRACK) {
        check_talkers(&list);
    } else {
        /* The live instrument can change its method. */
        if (!(set->commands & VIEWING))
            check_method(&list);
        check_focus(&list, has_photo);
        check_air(&list);
    }
    if (set->is_bare)
        complain(&list, "title|contours|outline", "with --bare");
    if (!has_photo)
        complain(&list,
                 "opacity|background-start|camera-fov|camera-offset|camera-turn|camera-mirror",
                 "without --background or --camera");
    if (*list.text)
        bunch_raise(out, NOTICE_UNUSED_OPTION, "%s", list.text);
}

void unused_check_air(const settings *set, notice_bunch *out)
{
    complaints list = {set};
    check_air(&list);
    if (*list.text)
        bunch_raise(out, NOTICE_UNUSED_OPTION, "%s", list.text);
}
