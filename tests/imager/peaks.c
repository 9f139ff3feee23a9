/* What counts as a peak, and that a map's survey gives the same ones as its pixels. */
#include "src/imager/focus/peaks.h"
#include "kernels/backends.h"
#include "tests/groups.h"
#include "tests/support/check.h"
#include "tests/support/program.h"

static int n_fetches;

static const float *fetch(void *map)
{
    n_fetches++;
    return map;
}

typedef struct {
    const backend *ops;
    device *dev;
    map_shape shape;
    buffer *map, *tiles;
} survey_call;

static void queue_survey(void *context)
{
    const survey_call *call = context;
    call->ops->survey(call->dev, call->map, call->shape, call->tiles);
}

static const char *list_surveyed(const backend *ops, const float *map, map_shape shape,
                                 float least_power)
{
    char why[BACKEND_TEXT_SIZE];
    const size_t n_pixels = (size_t)shape.width * shape.height,
                 n_values =
                     (size_t)SURVEY_VALUES * survey_shape(shape).width * survey_shape(shape).height;
    device *dev = ops->open(&(device_spec){0}, &(device_facts){0}, why);
    REQUIRE(dev, "%s", why);
    survey_call call = {ops, dev, shape, ops->alloc(dev, n_pixels), ops->alloc(dev, n_values)};
    survey_tile *tiles = scratch(n_values * sizeof(float));
    ops->upload(dev, call.map, map, n_pixels);
    ops->run(dev, &(frame_values){0}, NULL, queue_survey, &call);
    ops->download(dev, (float *)tiles, call.tiles, n_values);
    CHECK(!ops->wait(dev));
    ops->free(dev, call.map);
    ops->free(dev, call.tiles);
    ops->close(dev);
    peak_search *search = peaks_create(shape, NULL);
    CHECK(search);
    peaks_start(search, (surveyed_map){tiles, fetch, (void *)map}, least_power);
    const char *list = "";
    for (summit next; peaks_next(search, &next);)
        list = scratch_text("%s%d ", list, next.pixel);
    peaks_destroy(search);
    return list;
}

static const char *list_peaks(const float *map, int width, int height, bool wraps,
                              float least_power)
{
    return list_surveyed(&backend_cpu, map, (map_shape){width, height, wraps}, least_power);
}

static void a_dip_of_half_a_decibel_parts_two_peaks(void **state)
{
    (void)state;
    assert_string_equal(list_peaks((float[]){0, 1, 0.88F, 2, 0}, 5, 1, false, 0), "3 1 ");
    assert_string_equal(list_peaks((float[]){0, 1, 0.90F, 2, 0}, 5, 1, false, 0), "3 ");
}

static void a_ridge_round_the_dip_joins_them(void **state)
{
    (void)state;
    assert_string_equal(
        list_peaks((float[]){1, 0, 0, 0, 2, 0, 0.95F, 0.95F, 0.95F, 0}, 5, 2, false, 0), "4 ");
}

static void a_plateau_counts_once_and_silence_never(void **state)
{
    (void)state;
    assert_string_equal(list_peaks((float[]){0, 1, 1, 1, 0}, 5, 1, false, 0), "1 ");
    assert_string_equal(list_peaks((float[]){0, 0, 0}, 3, 1, false, 0), "");
}

static void a_sphere_wraps_round_and_the_range_cuts_off(void **state)
{
    (void)state;
    const float map[] = {2, 0, 0.5F, 0, 1.9F};
    assert_string_equal(list_peaks(map, 5, 1, false, 0), "0 4 2 ");
    assert_string_equal(list_peaks(map, 5, 1, true, 0), "0 2 ");
    assert_string_equal(list_peaks(map, 5, 1, true, 0.6F), "0 ");
}

/* The definition itself: no louder pixel, nor an earlier one as loud, can be reached above the dip.
 */
static bool is_peak(const float *map, map_shape shape, int pixel, int *seen_from, int *stack)
{
    int depth = 1;
    stack[0] = pixel;
    while (depth > 0) {
        const int at = stack[--depth];
        for (int which = 0; which < 9; which++) {
            const int row = at / shape.width + which / 3 - 1,
                      across = at % shape.width + which % 3 - 1;
            const int col = (across + shape.width) % shape.width, next = row * shape.width + col;
            if (row < 0 || row >= shape.height || (col != across && !shape.wraps) ||
                seen_from[next] == pixel + 1 || !(map[next] > 0.89125094F * map[pixel]))
                continue;
            if (map[next] > map[pixel] || (map[next] == map[pixel] && next < pixel))
                return false;
            seen_from[next] = pixel + 1;
            stack[depth++] = next;
        }
    }
    return true;
}

/* Hills of any width. Some maps have ripples, and some have terraces. */
static float *draw_map(rng_state *rng, map_shape shape)
{
    const int n_pixels = shape.width * shape.height, texture = rng_pick(rng, 4);
    float *map = scratch(sizeof *map * n_pixels);
    for (int n_hills = 1 + rng_pick(rng, 6); n_hills > 0; n_hills--) {
        const double col = rng_uniform(rng, 0, shape.width),
                     row = rng_uniform(rng, 0, shape.height);
        const double radius = rng_logarithmic(rng, 1, 25), height = rng_uniform(rng, 0.3, 1);
        for (int y = 0; y < shape.height; y++)
            for (int x = 0; x < shape.width; x++)
                map[y * shape.width + x] +=
                    (float)(height * exp(-pow(hypot(x - col, y - row) / radius, 2)));
    }
    for (int i = 0; i < n_pixels && texture < 2; i++)
        map[i] =
            texture == 0 ? roundf(20 * map[i]) / 20 : map[i] * (float)rng_uniform(rng, 0.92, 1);
    return map;
}

static void the_survey_gives_the_peaks_of_the_whole_map(void **state)
{
    require_backend(*state);
    char why[BACKEND_TEXT_SIZE];
    const backend *ops = strcmp(*state, "cuda") == 0 ? backend_cuda_load(why) : &backend_cpu;
    const int n_draws = 5 * count_draws();
    int n_unfetched = 0;
    for (int draw = 0; draw < n_draws; draw++) {
        rng_state rng = {draw + 1};
        const map_shape shape = {1 + rng_pick(&rng, 200), 1 + rng_pick(&rng, 150), draw % 3 == 0};
        const int n_pixels = shape.width * shape.height;
        const float *map = draw_map(&rng, shape), least_power = 0.1F;
        int *seen_from = scratch(sizeof(int) * n_pixels),
            *stack = scratch(sizeof(int) * (n_pixels + 1));
        n_fetches = 0;
        const char *found = scratch_text(" %s", list_surveyed(ops, map, shape, least_power));
        n_unfetched += n_fetches == 0;
        size_t length = 1;
        for (int pixel = 0; pixel < n_pixels; pixel++) {
            if (map[pixel] < least_power || !is_peak(map, shape, pixel, seen_from, stack))
                continue;
            const char *word = scratch_text(" %d ", pixel);
            REQUIRE(strstr(found, word), "draw %d lacks%sin%s", draw, word, found);
            length += strlen(word) - 1;
        }
        REQUIRE(strlen(found) == length, "draw %d has too many:%s", draw, found);
        scratch_release();
    }
    print_message("%d of %d maps needed no pixels\n", n_unfetched, n_draws);
    CHECK(n_unfetched > n_draws / 10);
}

int test_peaks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dip_of_half_a_decibel_parts_two_peaks),
        cmocka_unit_test(a_ridge_round_the_dip_joins_them),
        cmocka_unit_test(a_plateau_counts_once_and_silence_never),
        cmocka_unit_test(a_sphere_wraps_round_and_the_range_cuts_off),
        ON_TUNED_BACKENDS(the_survey_gives_the_peaks_of_the_whole_map),
    };
    return cmocka_run_group_tests_name("peaks", tests, NULL, NULL);
}
