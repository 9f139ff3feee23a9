#include "src/imager/propagation/travel_times.h"

static const double longest_s = 1e4;

/* The spread of each microphone's values over the map. */
typedef struct {
    double sums[BC_MAX_MICS], squares;
} spread;

static void remove_mean(double *values, int count, spread *seen)
{
    double mean = 0;
    for (int m = 0; m < count; m++)
        mean += values[m] / count;
    for (int m = 0; m < count; m++) {
        values[m] -= mean;
        seen->sums[m] += values[m];
        seen->squares += values[m] * values[m];
    }
}

static double find_variation(const spread *seen, int n_mics, int n_pixels)
{
    double squares = seen->squares;
    for (int m = 0; m < n_mics; m++)
        squares -= seen->sums[m] * seen->sums[m] / n_pixels;
    return sqrt(fmax(squares, 0) / n_pixels / n_mics);
}

static bool take_pixel(const bc_config *c, int pixel, double *paths_m, bc_error *error)
{
    for (int m = 0; m < c->n_mics; m++) {
        const double time_s = c->travel_times_s[(size_t)pixel * c->n_mics + m];
        if (c->gains && c->gains[m] == 0)
            continue;
        if (!(fabs(time_s) <= longest_s))
            return FAIL(error, BC_ERROR_SETTING,
                        "--travel-times has %g at index (%d, %d); every point needs a finite time "
                        "to every microphone, in seconds",
                        time_s, pixel, m);
        *paths_m++ = time_s * c->speed_m_s;
    }
    return true;
}

travel_times *travel_times_create(const bc_config *c, const propagation *air, const mic_set *mics,
                                  const focus *points, bc_error *error)
{
    const int n_pixels = focus_count(points), n_mics = mics->count;
    travel_times *times = allocate(sizeof *times + sizeof(double) * n_pixels * n_mics, error);
    if (!times)
        return NULL;
    *times = (travel_times){*points, n_mics};
    spread of_detours = {{0}}, of_straight = {{0}};
    for (int pixel = 0; pixel < n_pixels; pixel++) {
        double *detours_m = times->detours_m + (size_t)pixel * n_mics, at[3],
               straight_m[BC_MAX_MICS];
        if (!take_pixel(c, pixel, detours_m, error)) {
            free(times);
            return NULL;
        }
        focus_position(points, focus_pixel(points, pixel), at);
        propagation_paths(air, mics, at, straight_m);
        for (int m = 0; m < n_mics; m++)
            detours_m[m] -= straight_m[m];
        remove_mean(detours_m, n_mics, &of_detours);
        remove_mean(straight_m, n_mics, &of_straight);
    }
    times->oddness = find_variation(&of_detours, n_mics, n_pixels) /
                     fmax(find_variation(&of_straight, n_mics, n_pixels), APERTURE_SAME_PLACE_M);
    return times;
}

void travel_times_add_detours(const travel_times *times, focus_point point, double *paths_m)
{
    const double *detours_m =
        times->detours_m + (size_t)focus_find_pixel(&times->points, point) * times->n_mics;
    for (int m = 0; m < times->n_mics; m++)
        paths_m[m] += detours_m[m];
}
