#include "src/imager/methods/reach.h"

#include "src/imager/focus/neighbours.h"
#include "src/imager/methods/finds.h"

/* The spread of the microphones' phases at the band's top bin, as a root mean square: at least the
 * first, and the second for each radian of a coarser grid's pitch. */
static const double least_rad = 0.25, rad_a_pitch = 0.4;

reach reach_find(const solver *v, int pixel)
{
    const setup *s = v->s;
    const int n_mics = s->mics.count;
    reach nearby = {{0}};
    nearby.n_neighbours = neighbours_find(&s->points, pixel, nearby.neighbours);
    focus_position(&s->points, focus_pixel(&s->points, pixel), nearby.middle_m);
    double directions[BC_MAX_MICS][3], mean[3];
    for (int m = 0; m < n_mics; m++)
        aperture_find_direction(s->mics.positions_m[m], nearby.middle_m, directions[m]);
    aperture_find_middle((const double *)directions, n_mics, mean);
    const double limit_rad = fmax(least_rad, finds_are_coarser(v) ? rad_a_pitch * v->pitch_rad : 0);
    const double scale =
        pow(2 * M_PI * band_top_hz(&s->band) / s->air.speed_m_s / limit_rad, 2) / n_mics;
    for (int m = 0; m < n_mics; m++)
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                nearby.form[i][j] +=
                    scale * (directions[m][i] - mean[i]) * (directions[m][j] - mean[j]);
    return nearby;
}

bool reach_holds(const reach *nearby, int pixel, const double position_m[3])
{
    double offset_m[3], size = 0;
    for (int i = 0; i < 3; i++)
        offset_m[i] = position_m[i] - nearby->middle_m[i];
    for (int i = 0; i < 3; i++)
        size += offset_m[i] * aperture_dot(nearby->form[i], offset_m);
    bool is_neighbour = false;
    for (int i = 0; i < nearby->n_neighbours; i++)
        is_neighbour |= nearby->neighbours[i] == pixel;
    return size <= 1 || is_neighbour;
}
