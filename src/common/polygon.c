#include "src/common/polygon.h"

#include <math.h>

/* Of a map's extent: a point so close to an outline lies on it, whatever the rounding. */
static const double slack_share = 1e-7;

static bool is_on_edge(const double from[2], const double to[2], double x, double y, double slack)
{
    const double way[2] = {to[0] - from[0], to[1] - from[1]}, off[2] = {x - from[0], y - from[1]};
    const double square = way[0] * way[0] + way[1] * way[1],
                 along = off[0] * way[0] + off[1] * way[1];
    const double share = along <= 0 ? 0 : along >= square ? 1 : along / square;
    const double miss[2] = {off[0] - share * way[0], off[1] - share * way[1]};
    return miss[0] * miss[0] + miss[1] * miss[1] <= slack * slack;
}

bool polygon_holds(const double *corners, int n_corners, double x, double y, double slack)
{
    bool is_inside = false;
    const double *end = corners + (size_t)2 * n_corners;
    for (const double *from = end - 2, *to = corners; to < end; from = to, to += 2) {
        if ((from[1] > y + slack && to[1] > y + slack) ||
            (from[1] < y - slack && to[1] < y - slack))
            continue;
        if (is_on_edge(from, to, x, y, slack))
            return true;
        if ((from[1] > y) != (to[1] > y))
            is_inside ^= x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
    }
    return is_inside;
}

void polygon_find_bounds(const double *corners, int n_corners, double bounds[2][2])
{
    for (int axis = 0; axis < 2; axis++) {
        bounds[axis][0] = bounds[axis][1] = corners[axis];
        for (int i = 2 + axis; i < 2 * n_corners; i += 2) {
            bounds[axis][0] = corners[i] < bounds[axis][0] ? corners[i] : bounds[axis][0];
            bounds[axis][1] = corners[i] > bounds[axis][1] ? corners[i] : bounds[axis][1];
        }
    }
}

bool polygon_region_holds(const bc_region *region, const bc_info *info, const double place[3])
{
    const double slack = slack_share * (info->across[1] - info->across[0] + info->up[1] -
                                        info->up[0] + info->z_m[1] - info->z_m[0]);
    if (info->focus == BC_FOCUS_POINTS &&
        !(place[2] >= region->z_m[0] - slack && place[2] <= region->z_m[1] + slack))
        return false;
    return polygon_holds(region->corners, region->n_corners, place[0], place[1], slack);
}
