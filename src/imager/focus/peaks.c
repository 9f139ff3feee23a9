/* Summits are taken loudest first, and each floods the pixels above its dip. A flood that meets an
 * earlier one has a path to a louder summit, so it is no peak. No pixel is flooded twice, and a
 * plateau counts once.
 *
 * A flood of the survey's tiles covers that of the pixels. So while it meets no louder summit, the
 * pixels are not needed. */
#include "src/imager/focus/peaks.h"

#include "src/imager/focus/neighbours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const float dip = 0.89125094F; /* 0.5 dB */

struct peak_search {
    map_shape shape, grid;
    const focus *solid;
    surveyed_map map;
    summit *summits;
    int n_summits, next;
    int n_flooded;                      /* of the summits */
    int *flooded_by, *tiles_flooded_by; /* for each pixel or tile, from 1; 0 is dry */
    int *stack;
    bool has_claims;
    bool *is_claimed; /* for each pixel */
};

static size_t count_cells(map_shape shape)
{
    return (size_t)shape.width * shape.height;
}

peak_search *peaks_create(map_shape shape, const focus *solid)
{
    peak_search *search = malloc(sizeof *search);
    if (!search)
        return NULL;
    const size_t n_pixels = count_cells(shape);
    *search = (peak_search){
        .shape = shape,
        .grid = survey_shape(shape),
        .solid = solid,
        .summits = malloc(n_pixels * sizeof(summit)),
        .flooded_by = malloc(n_pixels * sizeof(int)),
        .tiles_flooded_by = malloc(count_cells(survey_shape(shape)) * sizeof(int)),
        .stack = malloc(n_pixels * sizeof(int)),
        .is_claimed = malloc(n_pixels * sizeof(bool)),
    };
    if (search->summits && search->flooded_by && search->tiles_flooded_by && search->stack &&
        search->is_claimed)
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
    free(search->tiles_flooded_by);
    free(search->stack);
    free(search->is_claimed);
    free(search);
}

int peaks_louder_first(const void *a, const void *b)
{
    const summit *p = a, *q = b;
    return p->power != q->power ? (p->power < q->power) - (p->power > q->power)
                                : p->pixel - q->pixel;
}

static summit find_best(const survey_tile *tile)
{
    return (summit){tile->power, (int)tile->pixel};
}

summit peaks_find_top(const survey_tile *tiles, map_shape shape)
{
    summit top = {0};
    for (size_t i = 0; i < count_cells(survey_shape(shape)); i++) {
        const summit best = find_best(&tiles[i]);
        if (!isfinite(tiles[i].top))
            return (summit){tiles[i].top};
        if (best.power >= top.power && peaks_louder_first(&best, &top) < 0)
            top = best;
    }
    return top;
}

static void search_tile(peak_search *search, int tile, float least_power)
{
    const map_shape shape = search->shape;
    const float *map = search->map.fetch(search->map.context);
    const int first_col = tile % search->grid.width * SURVEY_SIDE,
              first_row = tile / search->grid.width * SURVEY_SIDE;
    for (int row = first_row; row < first_row + SURVEY_SIDE && row < shape.height; row++)
        for (int col = first_col; col < first_col + SURVEY_SIDE && col < shape.width; col++) {
            const int pixel = row * shape.width + col;
            if (map[pixel] >= least_power &&
                (search->solid ? neighbours_are_lower(search->solid, map, pixel)
                               : survey_is_summit(map, shape, col, row)))
                search->summits[search->n_summits++] = (summit){map[pixel], pixel};
        }
}

void peaks_start(peak_search *search, surveyed_map map, float least_power)
{
    search->map = map;
    search->n_summits = search->next = search->n_flooded = 0;
    search->has_claims = false;
    for (size_t i = 0; i < count_cells(search->grid); i++) {
        const survey_tile *tile = &map.tiles[i];
        search->tiles_flooded_by[i] = 0;
        if ((search->solid ? tile->top : tile->power) < least_power)
            continue;
        if (!search->solid && tile->n_summits == 1)
            search->summits[search->n_summits++] = find_best(tile);
        else if (search->solid || tile->n_summits > 1)
            search_tile(search, (int)i, least_power);
    }
    qsort(search->summits, search->n_summits, sizeof(summit), peaks_louder_first);
}

/* Returns whether the flood stayed clear of the tiles of louder summits. */
static bool flood_tiles(peak_search *search, summit from, int mark)
{
    const map_shape grid = search->grid;
    const int width = search->shape.width;
    int depth = 1;
    search->stack[0] =
        from.pixel / width / SURVEY_SIDE * grid.width + from.pixel % width / SURVEY_SIDE;
    search->tiles_flooded_by[search->stack[0]] = mark;
    while (depth > 0) {
        const int tile = search->stack[--depth];
        const summit best = find_best(&search->map.tiles[tile]);
        if (peaks_louder_first(&best, &from) < 0)
            return false;
        for (int which = 0; which < 9; which++) {
            const int next = survey_neighbour(grid, tile % grid.width, tile / grid.width, which);
            if (search->tiles_flooded_by[next] != mark &&
                search->map.tiles[next].top > dip * from.power) {
                search->tiles_flooded_by[next] = mark;
                search->stack[depth++] = next;
            }
        }
    }
    return true;
}

static int find_neighbours(const peak_search *search, int pixel,
                           int neighbours[LIST_MAX_NEIGHBOURS])
{
    if (search->solid)
        return neighbours_find(search->solid, pixel, neighbours);
    const int col = pixel % search->shape.width, row = pixel / search->shape.width;
    for (int which = 0; which < 9; which++)
        neighbours[which] = survey_neighbour(search->shape, col, row, which);
    return 9;
}

/* Returns whether the flood stayed clear of earlier ones. */
static bool flood_pixels(peak_search *search, const float *map, summit from, int mark)
{
    if (search->flooded_by[from.pixel])
        return false;
    bool is_apart = true;
    int depth = 0;
    search->flooded_by[from.pixel] = mark;
    search->stack[depth++] = from.pixel;
    while (depth > 0) {
        int neighbours[LIST_MAX_NEIGHBOURS];
        const int count = find_neighbours(search, search->stack[--depth], neighbours);
        for (int which = 0; which < count; which++) {
            const int next = neighbours[which];
            if (search->flooded_by[next]) {
                is_apart &= search->flooded_by[next] == mark;
            } else if (map[next] > dip * from.power) {
                search->flooded_by[next] = mark;
                search->stack[depth++] = next;
            }
        }
    }
    return is_apart;
}

/* Floods from every summit up to the last one taken, and judges that. */
static bool catch_up(peak_search *search)
{
    const float *map = search->map.fetch(search->map.context);
    if (search->n_flooded == 0)
        memset(search->flooded_by, 0, sizeof(int) * count_cells(search->shape));
    bool is_apart = false;
    for (; search->n_flooded < search->next; search->n_flooded++)
        is_apart =
            flood_pixels(search, map, search->summits[search->n_flooded], search->n_flooded + 1);
    return is_apart;
}

bool peaks_next(peak_search *search, summit *peak)
{
    while (search->next < search->n_summits) {
        *peak = search->summits[search->next++];
        if (search->next == 1 ||
            (!search->solid && search->n_flooded == 0 &&
             flood_tiles(search, *peak, search->next)) ||
            catch_up(search))
            return true;
    }
    return false;
}

bool peaks_claim(peak_search *search, int pixel)
{
    if (!search->has_claims)
        memset(search->is_claimed, 0, sizeof(bool) * count_cells(search->shape));
    search->has_claims = true;
    const bool is_new = !search->is_claimed[pixel];
    search->is_claimed[pixel] = true;
    return is_new;
}
