/* Local maxima are taken loudest first, and each floods the pixels above its dip. A flood that
 * meets an earlier one has a path to a louder maximum, so it is no peak. No pixel is flooded twice,
 * and a plateau counts once. */
#include "src/imager/focus/peaks.h"

#include <stdlib.h>
#include <string.h>

static const float dip = 0.89125094F; /* 0.5 dB */

typedef struct {
    float power;
    int pixel;
} summit;

struct peak_search {
    int width, height;
    bool wraps;
    const float *map;
    summit *summits;
    int n_summits, next;
    int *flooded_by; /* for each pixel, from 1; 0 is dry */
    int *stack;
    bool *is_claimed; /* for each pixel */
};

peak_search *peaks_create(int width, int height, bool wraps)
{
    peak_search *search = malloc(sizeof *search);
    if (!search)
        return NULL;
    const size_t n_pixels = (size_t)width * height;
    *search = (peak_search){
        .width = width,
        .height = height,
        .wraps = wraps,
        .summits = malloc(n_pixels * sizeof(summit)),
        .flooded_by = malloc(n_pixels * sizeof(int)),
        .stack = malloc(n_pixels * sizeof(int)),
        .is_claimed = malloc(n_pixels * sizeof(bool)),
    };
    if (search->summits && search->flooded_by && search->stack && search->is_claimed)
        return search;
    peaks_destroy(search);
    return NULL;
}

void peaks_destroy(peak_search *search)
{
    if (!search)
        return;
    free(search->summits);
    free(search->flooded_by);
    free(search->stack);
    free(search->is_claimed);
    free(search);
}

/* The pixel and those round it; at a border, some come twice. */
static void find_neighbours(const peak_search *search, int pixel, int neighbours[9])
{
    const int width = search->width, row = pixel / width, col = pixel - row * width;
    const int rows[3] = {row > 0 ? row - 1 : row, row, row + 1 < search->height ? row + 1 : row};
    const int left_of_first = search->wraps ? width - 1 : 0;
    const int cols[3] = {col > 0 ? col - 1 : left_of_first, col,
                         col + 1 < width ? col + 1 : width - 1 - left_of_first};
    for (int i = 0; i < 9; i++)
        neighbours[i] = rows[i / 3] * width + cols[i % 3];
}

static bool is_summit(const peak_search *search, int pixel)
{
    int neighbours[9];
    find_neighbours(search, pixel, neighbours);
    for (int i = 0; i < 9; i++)
        if (search->map[neighbours[i]] > search->map[pixel])
            return false;
    return true;
}

static int louder_first(const void *a, const void *b)
{
    const summit *p = a, *q = b;
    return p->power != q->power ? (p->power < q->power) - (p->power > q->power)
                                : p->pixel - q->pixel;
}

void peaks_start(peak_search *search, const float *map, float least_power)
{
    const int width = search->width;
    search->map = map;
    search->n_summits = search->next = 0;
    for (int row = 0, pixel = 0; row < search->height; row++)
        for (int col = 0; col < width; col++, pixel++) {
            const float power = map[pixel];
            /* The neighbours in the row settle nearly every pixel, and are cheap to reach. */
            if (power >= least_power && power > 0 && (col == 0 || map[pixel - 1] <= power) &&
                (col == width - 1 || map[pixel + 1] <= power) && is_summit(search, pixel))
                search->summits[search->n_summits++] = (summit){power, pixel};
        }
    qsort(search->summits, search->n_summits, sizeof(summit), louder_first);
    memset(search->flooded_by, 0, sizeof(int) * width * search->height);
    memset(search->is_claimed, 0, sizeof(bool) * width * search->height);
}

/* Returns whether the flood stayed clear of earlier ones. */
static bool flood(peak_search *search, summit from, int mark)
{
    if (search->flooded_by[from.pixel])
        return false;
    bool is_apart = true;
    int depth = 0;
    search->flooded_by[from.pixel] = mark;
    search->stack[depth++] = from.pixel;
    while (depth > 0) {
        int neighbours[9];
        find_neighbours(search, search->stack[--depth], neighbours);
        for (int i = 0; i < 9; i++) {
            int *flooded_by = &search->flooded_by[neighbours[i]];
            if (*flooded_by) {
                is_apart &= *flooded_by == mark;
            } else if (search->map[neighbours[i]] > dip * from.power) {
                *flooded_by = mark;
                search->stack[depth++] = neighbours[i];
            }
        }
    }
    return is_apart;
}

int peaks_next(peak_search *search)
{
    while (search->next < search->n_summits) {
        const summit candidate = search->summits[search->next++];
        if (flood(search, candidate, search->next))
            return candidate.pixel;
    }
    return -1;
}

bool peaks_claim(peak_search *search, int pixel)
{
    const bool is_new = !search->is_claimed[pixel];
    search->is_claimed[pixel] = true;
    return is_new;
}
