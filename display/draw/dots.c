#include "display/draw/dots.h"

#include "src/common/polygon.h"
#include "src/common/sort.h"

#include <limits.h>

enum { WIDTH = 640, HEIGHT = 480, LEAST_SIDE = 160, MARGIN = 20, MAX_RADIUS = 16, N_SAMPLED = 255 };
static const double least_span_rad = 0.02;

static point find_direction(const bc_info *list, int index)
{
    const double *at = list->points_m + (size_t)3 * index;
    return (point){atan2(at[0], at[2]), atan2(at[1], hypot(at[0], at[2]))};
}

void dots_frame(const bc_info *list, bc_info *flat)
{
    point low = find_direction(list, 0), high = low;
    for (int i = 1; i < list->n_pixels; i++) {
        const point at = find_direction(list, i);
        low = (point){fmin(low.x, at.x), fmin(low.y, at.y)};
        high = (point){fmax(high.x, at.x), fmax(high.y, at.y)};
    }
    const double pitch = fmax(fmax(high.x - low.x, least_span_rad) / (WIDTH - 1 - 2 * MARGIN),
                              (high.y - low.y) / (HEIGHT - 1 - 2 * MARGIN));
    const int width = (int)fmax(1 + 2 * MARGIN + round((high.x - low.x) / pitch), LEAST_SIDE),
              height = (int)fmax(1 + 2 * MARGIN + round((high.y - low.y) / pitch), LEAST_SIDE);
    const point middle = {(low.x + high.x) / 2, (low.y + high.y) / 2},
                half = {pitch * (width - 1) / 2, pitch * (height - 1) / 2};
    *flat = (bc_info){.focus = BC_FOCUS_SPHERE,
                      .width = width,
                      .height = height,
                      .across = {middle.x - half.x, middle.x + half.x},
                      .up = {middle.y - half.y, middle.y + half.y},
                      .is_angular = true};
}

/* It lies at least MAX_RADIUS inside the picture. */
static int find_pixel(const bc_info *list, const bc_info *flat, int index)
{
    const point at = find_direction(list, index);
    const double pitch = (flat->across[1] - flat->across[0]) / (flat->width - 1);
    return (int)(lround((flat->up[1] - at.y) / pitch) * flat->width +
                 lround((at.x - flat->across[0]) / pitch));
}

/* The least radius round a pixel that holds the middle of another dot on at least three sides. */
static double measure_gap(const float *middles, int width, int pixel)
{
    double squares[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int down = -MARGIN + 1; down < MARGIN; down++)
        for (int across = -MARGIN + 1; across < MARGIN; across++) {
            const int side = abs(across) > abs(down) ? across > 0 : 2 + (down > 0);
            if ((across != 0 || down != 0) && middles[pixel + down * width + across] >= 0)
                squares[side] = fmin(squares[side], across * across + down * down);
        }
    sort_ascending(squares, 4);
    return sqrt(squares[2]);
}

/* Wide enough for nine gaps in ten. Points that lie further apart than any dot get small ones. */
static int choose_radius(const float *middles, const bc_info *list, const bc_info *flat)
{
    double gaps[N_SAMPLED];
    for (int i = 0; i < N_SAMPLED; i++)
        gaps[i] =
            measure_gap(middles, flat->width,
                        find_pixel(list, flat, (int)(fmod(i * M_SQRT1_2, 1) * list->n_pixels)));
    sort_ascending(gaps, N_SAMPLED);
    int n_closed = N_SAMPLED;
    while (n_closed > 0 && isinf(gaps[n_closed - 1]))
        n_closed--;
    return 2 * n_closed < N_SAMPLED ? MAX_RADIUS / 2
                                    : (int)fmin(ceil(1.1 * gaps[n_closed * 9 / 10]), MAX_RADIUS);
}

/* Each pixel shows the nearest dot. */
static void spread(projection *to, const float *middles, int radius, int *squares)
{
    const int width = to->info.width, n_pixels = width * to->info.height;
    for (int pixel = 0; pixel < n_pixels; pixel++) {
        to->power[pixel] = -1;
        squares[pixel] = radius * radius + radius;
    }
    for (int pixel = 0; pixel < n_pixels; pixel++)
        for (int down = -radius; middles[pixel] >= 0 && down <= radius; down++)
            for (int across = -radius; across <= radius; across++) {
                const int other = pixel + down * width + across,
                          square = across * across + down * down;
                if (square < squares[other]) {
                    squares[other] = square;
                    to->power[other] = middles[pixel];
                }
            }
}

/* A region becomes the frame round its points. */
static void move_region(marked_region *region, const bc_info *list, const bc_info *flat, int radius)
{
    const bc_region *was = &region->pixels;
    bc_region frame = {sizeof frame, INT_MAX, 0, INT_MAX, 0};
    for (int i = was->first_col; i <= was->last_col; i++) {
        if (was->n_corners > 0 && !polygon_region_holds(was, list, list->points_m + (size_t)3 * i))
            continue;
        const int pixel = find_pixel(list, flat, i), col = pixel % flat->width,
                  row = pixel / flat->width;
        frame.first_col = (int)fmin(frame.first_col, col - radius);
        frame.last_col = (int)fmax(frame.last_col, col + radius);
        frame.first_row = (int)fmin(frame.first_row, row - radius);
        frame.last_row = (int)fmax(frame.last_row, row + radius);
    }
    region->pixels = frame;
    region->is_polygon = false;
}

static void place_dots(projection *to, const picture *list, float *middles)
{
    for (int pixel = 0; pixel < to->info.width * to->info.height; pixel++)
        middles[pixel] = -1;
    for (int i = 0; i < list->info->n_pixels; i++) {
        float *shown = &middles[find_pixel(list->info, &to->info, i)];
        *shown = fmaxf(*shown, list->power[i]);
    }
    for (int i = 0; i < list->n_peaks; i++) {
        const int pixel = find_pixel(list->info, &to->info, list->peaks[i].col);
        to->peaks[i] = list->peaks[i];
        to->peaks[i].col = pixel % to->info.width;
        to->peaks[i].row = pixel / to->info.width;
        middles[pixel] = fmaxf(middles[pixel], (float)list->peaks[i].power);
    }
}

bool dots_project(projection *to, const picture *list, bc_error *error)
{
    const size_t n_pixels = (size_t)to->info.width * to->info.height;
    float *middles = calloc(n_pixels, sizeof *middles);
    int *squares = calloc(n_pixels, sizeof *squares);
    const bool has_memory = middles && squares;
    if (has_memory) {
        place_dots(to, list, middles);
        const int radius = choose_radius(middles, list->info, &to->info);
        spread(to, middles, radius, squares);
        for (int i = 0; i < list->n_regions; i++)
            move_region(&to->regions[i], list->info, &to->info, radius);
    }
    free(middles);
    free(squares);
    return has_memory || FAIL_MEMORY(error);
}
