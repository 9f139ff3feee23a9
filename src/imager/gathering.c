#include "src/imager/gathering.h"

#include "src/imager/methods/reach.h"

typedef struct {
    summit at;
    double position_m[3];
} lit_pixel;

struct gathering {
    const solver *v;
    int room, count, next;
    double range_db;
    lit_pixel pixels[]; /* and in the end, the peaks */
};

gathering *gathering_create(const solver *v)
{
    const int room = (int)fmin(v->n_pixels, (double)v->finds.n_rows * v->finds.n_bins);
    gathering *peaks = malloc(sizeof *peaks + room * sizeof *peaks->pixels);
    if (peaks)
        *peaks = (gathering){v, room};
    return peaks;
}

/* Leaves the pixels that it has not taken after the first, and returns where they end. */
static int gather(gathering *peaks, int first, int end)
{
    const focus *points = &peaks->v->s->points;
    lit_pixel *pixels = peaks->pixels;
    const reach nearby = reach_find(peaks->v, pixels[first].at.pixel);
    double power = 0, middle_m[3] = {0}, distance_m;
    int n_kept = first + 1;
    for (int i = first; i < end; i++) {
        if (i > first && !reach_holds(&nearby, pixels[i].at.pixel, pixels[i].position_m)) {
            pixels[n_kept++] = pixels[i];
            continue;
        }
        power += pixels[i].at.power;
        for (int axis = 0; axis < 3; axis++)
            middle_m[axis] +=
                pixels[i].at.power / power * (pixels[i].position_m[axis] - middle_m[axis]);
    }
    pixels[first].at = (summit){
        (float)power, focus_find_pixel(points, focus_nearest(points, middle_m, &distance_m))};
    return n_kept;
}

void gathering_start(gathering *peaks, const float *map, double range_db)
{
    const focus *points = &peaks->v->s->points;
    peaks->count = peaks->next = 0;
    peaks->range_db = range_db;
    for (int pixel = 0; pixel < peaks->v->n_pixels && peaks->count < peaks->room; pixel++)
        if (map[pixel] > 0) {
            lit_pixel *lit = &peaks->pixels[peaks->count++];
            lit->at = (summit){map[pixel], pixel};
            focus_position(points, focus_pixel(points, pixel), lit->position_m);
        }
    qsort(peaks->pixels, peaks->count, sizeof *peaks->pixels, peaks_louder_first);
    for (int first = 0; first < peaks->count; first++)
        peaks->count = gather(peaks, first, peaks->count);
    qsort(peaks->pixels, peaks->count, sizeof *peaks->pixels, peaks_louder_first);
}

bool gathering_next(gathering *peaks, summit *peak)
{
    if (peaks->next == peaks->count)
        return false;
    *peak = peaks->pixels[peaks->next++].at;
    return peak->power >= peaks->pixels[0].at.power * pow(10, -peaks->range_db / 10);
}
