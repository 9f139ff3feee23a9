#include "src/live/choosing.h"

static int find_talker(const compass *known, int id)
{
    int index = known->count - 1;
    while (index >= 0 && known->talkers[index].id != id)
        index--;
    return index;
}

static void choose(controller *c, int index)
{
    compass *known = &c->job.map.talkers;
    known->chosen_id = known->talkers[index].id;
    c->is_stale = true;
    controller_say(c,
                   c->ear.is_on ? "Listening to talker %d."
                                : "Talker %d is chosen; Listen plays that voice.",
                   known->chosen_id);
}

bool choosing_choose(controller *c, int id, bc_error *error)
{
    const int index = find_talker(&c->job.map.talkers, id);
    if (index < 0)
        return FAIL(error, BC_ERROR_SETTING, "there is no talker %d%s", id,
                    c->job.talk ? " now" : "; start with --talkers");
    choose(c, index);
    return true;
}

void choosing_choose_next(controller *c)
{
    const compass *known = &c->job.map.talkers;
    if (known->count > 0)
        choose(c, (find_talker(known, known->chosen_id) + 1) % known->count);
    else
        controller_say(c, c->job.talk ? "Nobody has spoken yet." : "This needs --talkers.");
}

void choosing_choose_nearest(controller *c, double azimuth_rad)
{
    const compass *known = &c->job.map.talkers;
    int nearest = 0;
    for (int i = 1; i < known->count; i++)
        if (cos(known->talkers[i].azimuth_rad - azimuth_rad) >
            cos(known->talkers[nearest].azimuth_rad - azimuth_rad))
            nearest = i;
    if (known->count > 0)
        choose(c, nearest);
}

void choosing_choose_at(controller *c, int col, int row)
{
    const bc_info *info = &c->job.map.info;
    double at_m[3];
    bc_info_pixels(info, row * info->width + col, 1, at_m);
    choosing_choose_nearest(c, atan2(at_m[0], at_m[2]));
}

void choosing_update(controller *c)
{
    mapping *map = &c->job.map;
    if (map->has_talkers && find_talker(&map->talkers, map->talkers.chosen_id) < 0)
        map->talkers.chosen_id = map->n_peaks > 0 ? map->ids[0] : 0;
}
