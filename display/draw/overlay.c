#include "display/draw/overlay.h"

#include <math.h>
#include <stdlib.h>

enum { OUTSIDE = -1 };
static const uint32_t unseen = 0xFF101114;

struct overlay {
    int n_pixels, photo_width, photo_height;
    lens optics; /* this and the focus are what `sources` were found for */
    bc_info focus;
    int32_t *sources; /* for each pixel of the map, that of the photograph */
    uint32_t *backdrop, *composed;
};

overlay *overlay_create(int width, int height, bc_error *error)
{
    overlay *over = calloc(1, sizeof *over);
    if (over) {
        over->n_pixels = width * height;
        over->sources = malloc(over->n_pixels * sizeof *over->sources);
        over->backdrop = malloc(over->n_pixels * sizeof *over->backdrop);
        over->composed = malloc(over->n_pixels * sizeof *over->composed);
    }
    if (!over || !over->sources || !over->backdrop || !over->composed) {
        overlay_destroy(over);
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    for (int p = 0; p < over->n_pixels; p++)
        over->backdrop[p] = unseen;
    return over;
}

void overlay_destroy(overlay *over)
{
    if (!over)
        return;
    free(over->sources);
    free(over->backdrop);
    free(over->composed);
    free(over);
}

static double between(double first, double last, int index, int count)
{
    return first + (last - first) * (count > 1 ? index / (count - 1.0) : 0.5);
}

static void find_sources(overlay *over, const bc_info *info, const lens *optics)
{
    const lens_view view = lens_prepare(optics);
    const double half = (over->photo_width - 1) / 2.0;
    int32_t *source = over->sources;
    for (int row = 0; row < info->height; row++) {
        const double up = between(info->up[1], info->up[0], row, info->height);
        for (int col = 0; col < info->width; col++) {
            const double across = between(info->across[0], info->across[1], col, info->width);
            double point_m[3];
            bc_info_position(info, across, up, point_m);
            lens_point seen;
            const bool is_ahead = lens_project(&view, point_m, &seen);
            const double x = over->photo_width / 2.0 + half * seen.x,
                         y = over->photo_height / 2.0 - half * seen.y;
            *source++ =
                is_ahead && x >= 0 && x < over->photo_width && y >= 0 && y < over->photo_height
                    ? (int)y * over->photo_width + (int)x
                    : OUTSIDE;
        }
    }
}

static bool is_lined_up(const overlay *over, const bc_info *info, const lens *optics)
{
    const lens *was = &over->optics;
    bool is_same = info->focus == over->focus.focus && info->distance_m == over->focus.distance_m &&
                   optics->fov_rad == was->fov_rad && optics->is_mirrored == was->is_mirrored &&
                   optics->turn_rad[2] == was->turn_rad[2];
    for (int i = 0; i < 2; i++)
        is_same &= info->across[i] == over->focus.across[i] && info->up[i] == over->focus.up[i] &&
                   optics->offset_m[i] == was->offset_m[i] &&
                   optics->turn_rad[i] == was->turn_rad[i];
    for (int i = 0; i < 9; i++)
        is_same &= info->axes[i / 3][i % 3] == over->focus.axes[i / 3][i % 3];
    return is_same;
}

bool overlay_set_photo(overlay *over, const bc_info *info, const lens *optics, bool is_new,
                       const uint32_t *photo, int width, int height)
{
    if (!is_lined_up(over, info, optics) || width != over->photo_width ||
        height != over->photo_height) {
        over->photo_width = width;
        over->photo_height = height;
        over->optics = *optics;
        over->focus = *info;
        find_sources(over, info, optics);
    } else if (!is_new) {
        return false;
    }
    for (int p = 0; p < over->n_pixels; p++)
        over->backdrop[p] = over->sources[p] == OUTSIDE ? unseen : photo[over->sources[p]];
    return true;
}

const uint32_t *overlay_compose(overlay *over, const uint32_t *layer)
{
    for (int p = 0; layer && p < over->n_pixels; p++) {
        const uint32_t top = layer[p], under = over->backdrop[p];
        const uint32_t alpha = (top >> 24) + (top >> 31); /* in 256ths */
        const uint32_t red_blue = (top & 0xFF00FF) * alpha + (under & 0xFF00FF) * (256 - alpha);
        const uint32_t green = (top & 0xFF00) * alpha + (under & 0xFF00) * (256 - alpha);
        over->composed[p] = 0xFF000000 | ((red_blue & 0xFF00FF00) | (green & 0xFF0000)) >> 8;
    }
    return layer ? over->composed : over->backdrop;
}
