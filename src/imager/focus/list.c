#include "src/imager/focus/list.h"

#include <math.h>
#include <string.h>

enum { LEAF_POINTS = 16, N_DIRECTIONS = 27, SAME_PLACE = 13, WEIGHED_NEAREST = 37 };

/* A node's split is kept at the place in the order where its upper part begins. */
struct list_split {
    int axis;
    double at_m;
};

/* The lower part is the largest power of two that leaves an upper one. */
static int find_middle(int first, int end)
{
    return first + (1 << (31 - __builtin_clz(end - first - 1)));
}

static int find_longest_axis(const point_list *list, int first, int end)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = first; i < end; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double at = list->points_m[list->order[i]][axis];
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
    const int longer = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[longer] - low[longer] ? 2 : longer;
}

/* Hoare's selection: afterwards nothing before `middle` lies above it, and nothing after it below.
 * The pivots are scattered, since sorted and mirrored lists are common. */
static void select_middle(point_list *list, int axis, int first, int last, int middle)
{
    int *order = list->order;
    for (uint32_t scatter = 1; first < last; scatter = scatter * 1664525U + 1013904223U) {
        const double pivot =
            list->points_m[order[first + (scatter >> 4) % (last - first + 1)]][axis];
        int low = first, high = last;
        while (low <= high) {
            while (list->points_m[order[low]][axis] < pivot)
                low++;
            while (list->points_m[order[high]][axis] > pivot)
                high--;
            if (low > high)
                break;
            const int swapped = order[low];
            order[low++] = order[high];
            order[high--] = swapped;
        }
        first = high < middle ? low : first;
        last = low > middle ? high : last;
    }
}

static void split(point_list *list, int first, int end) // NOLINT(misc-no-recursion)
{
    if (end - first <= LEAF_POINTS)
        return;
    const int middle = find_middle(first, end), axis = find_longest_axis(list, first, end);
    select_middle(list, axis, first, end - 1, middle);
    list->splits[middle / LEAF_POINTS] =
        (struct list_split){axis, list->points_m[list->order[middle]][axis]};
    split(list, first, middle);
    split(list, middle, end);
}

point_list *list_create(const double *points_m, int count, bc_error *error)
{
    point_list *list = allocate(sizeof *list, error);
    if (!list)
        return NULL;
    *list = (point_list){count, allocate(count * sizeof *list->points_m, error),
                         allocate(count * sizeof *list->order, error),
                         allocate((count / LEAF_POINTS + 1) * sizeof *list->splits, error)};
    if (!list->points_m || !list->order || !list->splits) {
        list_destroy(list);
        return NULL;
    }
    memcpy(list->points_m, points_m, count * sizeof *list->points_m);
    for (int i = 0; i < count; i++)
        list->order[i] = i;
    split(list, 0, count);
    return list;
}

void list_destroy(point_list *list)
{
    if (!list)
        return;
    free(list->points_m);
    free(list->order);
    free(list->splits);
    free(list);
}

/* The nearest points so far, nearest first. */
typedef struct {
    const point_list *list;
    const double *from_m;
    int n_wanted, count;
    int points[LIST_MAX_NEIGHBOURS];
    double squares[LIST_MAX_NEIGHBOURS];
} query;

static bool could_join(const query *q, double square)
{
    return q->count < q->n_wanted || square < q->squares[q->count - 1];
}

static void offer(query *q, int point)
{
    const double *at = q->list->points_m[point];
    const double x = at[0] - q->from_m[0], y = at[1] - q->from_m[1], z = at[2] - q->from_m[2];
    const double square = x * x + y * y + z * z;
    if (!could_join(q, square))
        return;
    q->count += q->count < q->n_wanted;
    int rank = q->count - 1;
    for (; rank > 0 && q->squares[rank - 1] > square; rank--) {
        q->squares[rank] = q->squares[rank - 1];
        q->points[rank] = q->points[rank - 1];
    }
    q->squares[rank] = square;
    q->points[rank] = point;
}

static void search(query *q, int first, int end) // NOLINT(misc-no-recursion)
{
    if (end - first <= LEAF_POINTS) {
        for (int i = first; i < end; i++)
            offer(q, q->list->order[i]);
        return;
    }
    const int middle = find_middle(first, end), bounds[3] = {first, middle, end};
    const struct list_split cut = q->list->splits[middle / LEAF_POINTS];
    const double above_m = q->from_m[cut.axis] - cut.at_m;
    const int near = above_m >= 0, far = !near;
    search(q, bounds[near], bounds[near + 1]);
    if (could_join(q, above_m * above_m))
        search(q, bounds[far], bounds[far + 1]);
}

int list_find_nearest(const point_list *list, const double position_m[3])
{
    query q = {list, position_m, 1};
    search(&q, 0, list->count);
    return q.points[0];
}

static int find_direction(const double from[3], const double to[3])
{
    const double way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double longest = fmax(fabs(way[0]), fmax(fabs(way[1]), fabs(way[2])));
    int direction = 0;
    for (int axis = 0; axis < 3; axis++)
        direction = 3 * direction + 1 + (way[axis] > 0.4 * longest) - (way[axis] < -0.4 * longest);
    return direction;
}

int list_find_neighbours(const point_list *list, int point, int n_nearest,
                         int neighbours[LIST_MAX_NEIGHBOURS])
{
    query q = {list, list->points_m[point], n_nearest};
    search(&q, 0, list->count);
    bool is_taken[N_DIRECTIONS] = {false};
    int count = 0;
    for (int i = 0; i < q.count; i++) {
        const int direction = find_direction(q.from_m, list->points_m[q.points[i]]);
        if (!is_taken[direction])
            neighbours[count++] = q.points[i];
        is_taken[direction] = direction != SAME_PLACE;
    }
    return count;
}

/* The room that holds a point's nearest ones goes with a power of their distance: 2 on a surface,
 * and 3 in space. That power shows in how much further four times as many reach. */
void list_weigh(const point_list *list, int first, int count, float *weights)
{
    double log_growth = 0, sum = 0;
    int n_counted = 0;
    for (int i = 0; i < count; i++) {
        if (weights[i] == 0)
            continue;
        query q = {list, list->points_m[first + i], WEIGHED_NEAREST};
        search(&q, 0, list->count);
        const double far_square = q.squares[q.count - 1], near_square = q.squares[q.count / 4];
        weights[i] = (float)sqrt(far_square);
        if (near_square > 0) {
            log_growth += log(far_square / near_square) / 2;
            n_counted++;
        }
    }
    const double n_dimensions =
        log_growth > 0 ? fmin(fmax(round(log(4) * n_counted / log_growth), 1), 3) : 0;
    for (int i = 0; i < count; i++) {
        weights[i] = (float)pow(weights[i], n_dimensions);
        sum += weights[i];
    }
    for (int i = 0; i < count; i++)
        weights[i] = sum > 0 ? (float)(weights[i] / sum * count) : 1;
}
