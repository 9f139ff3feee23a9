/* The window's layout at every size, and what stays steady in it. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"
#include "tests/support/session.h"

enum { MAX_SHOWN = 64, WELL = 0x15161A };

static int record(void **state)
{
    (void)state;
    const sound_file sound =
        simulate("--array uma16 --rate 16k --source -0.6,0,2 --noise 40 --duration 2");
    mix_in(sound,
           simulate("--array uma16 --rate 16k --source 0.7,0,2,level=75 --seed 2 --duration 1"), 1);
    field_write("take.wav", sound);
    return 0;
}

static bool overlap(region a, region b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static const char *name_target(int index)
{
    static const char *const panels[] = {"map", "spectrum", "spectrogram", "time-bar", "meters"};
    const bc_control *control = bc_control_describe(index - COUNT(panels));
    return index < COUNT(panels) ? panels[index] : control ? control->name : NULL;
}

/* Sets the bit of each target that this page shows. */
static uint64_t check_page(int width, int height)
{
    region shown[MAX_SHOWN];
    uint64_t seen = 0;
    int count = 0, place[4];
    for (int i = 0; name_target(i / 2); i++) {
        const char *name = name_target(i / 2);
        if (!bc_view_locate(session, name, i % 2 ? 1 : -1, place, &failure))
            continue;
        const region area = {place[0], place[1], place[0] + place[2], place[1] + place[3]};
        if (i % 2 && count > 0 && area.left == shown[count - 1].left)
            continue;
        REQUIRE(place[2] >= 40 && place[3] >= 40 && area.left >= 0 && area.top >= 0 &&
                    area.right <= width && area.bottom <= height,
                "%s is small, or outside a window of %dx%d", name, width, height);
        for (int k = 0; k < count; k++)
            REQUIRE(!overlap(area, shown[k]), "%s covers something at %dx%d", name, width, height);
        shown[count++] = area;
        seen |= 1ULL << i / 2;
    }
    return seen;
}

static void check_size(int width, int height)
{
    SUCCEEDS(bc_view_resize(session, width, height, &failure));
    uint64_t seen = 0;
    for (int page = 0; page < 4; page++) {
        seen |= check_page(width, height);
        view_use("page", 1);
    }
    for (int i = 0; name_target(i); i++)
        REQUIRE(seen >> i & 1 || strstr("page region back talker", name_target(i)),
                "%s has no button at %dx%d", name_target(i), width, height);
}

static void every_control_has_a_button_for_a_finger_at_any_size(void **state)
{
    (void)state;
    static const char *const views[] = {"", "--plane -2:2,0:0.5,2", "--plane 0:0.3,-1:1,2"};
    rng_state rng = {1};
    for (int i = 0; i < COUNT(views); i++) {
        open_view(scratch_text("take.wav --array uma16 --size 64x48 %s", views[i]), NULL);
        check_size(800, 480);
        check_size(480, 800);
        for (int draw = 0; draw < count_draws(); draw++) {
            const int longer = 800 + rng_pick(&rng, 1400), shorter = 480 + rng_pick(&rng, 700);
            check_size(longer, shorter);
            check_size(shorter, longer);
        }
    }
    FAILS(bc_view_resize(session, 640, 480, &failure), BC_ERROR_SETTING, "800x480");
}

/* The last is what a screen of 3840x2160 gets, at 2.75 pixels to the unit. */
static void the_picture_comes_first(void **state)
{
    (void)state;
    static const int sizes[][2] = {{800, 480},  {1024, 600}, {1280, 720},
                                   {1366, 768}, {1536, 864}, {1396, 785}};
    open_view("take.wav --array uma16 --size 64x48", NULL);
    for (int i = 0; i < COUNT(sizes); i++) {
        SUCCEEDS(bc_view_resize(session, sizes[i][0], sizes[i][1], &failure));
        const region area = view_locate("map", 1);
        const image shot = view_draw();
        CHECK(shot.width == sizes[i][0] && shot.height == sizes[i][1]);
        const double share =
            1.0 * (area.right - area.left) * (area.bottom - area.top) / shot.width / shot.height;
        REQUIRE(share >= 0.45, "at %dx%d the picture has %.2f", shot.width, shot.height, share);
    }
}

static void a_files_spectrogram_is_there_at_once(void **state)
{
    (void)state;
    open_view("take.wav --array uma16 --size 64x48", NULL);
    const region area = view_locate("spectrogram", 1);
    const image shot = view_draw();
    CHECK(count_colour(shot, area, WELL) < 2 * (area.right - area.left));
    /* It is brighter once the second source has begun. */
    long halves[2] = {0};
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            halves[2 * x >= area.left + area.right] += shot.pixels[y * shot.width + x] >> 8 & 0xFF;
    REQUIRE(halves[1] > halves[0] + halves[0] / 10, "the halves sum to %ld and %ld", halves[0],
            halves[1]);
}

static void a_peak_keeps_its_number_when_a_louder_one_comes(void **state)
{
    (void)state;
    open_view("take.wav --array uma16 --size 64x48 --band 4k:7k --range 7", NULL);
    const int id = view_play(0.9)->map->peaks[0]->id;
    const bc_map *both = view_play(0.8)->map;
    CHECK(both->peaks[0]->x_m > 0 && both->peaks[1] && both->peaks[1]->id == id);
    view_use("snapshot", 1);
    const char *finding = read_png_text(run_well("printf %%s beamcam-*.png"), "Finding");
    CHECK(strstr(finding, "\"number\":1") > strstr(finding, "\"number\":"));
}

int test_layout(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_control_has_a_button_for_a_finger_at_any_size),
        cmocka_unit_test(the_picture_comes_first),
        cmocka_unit_test(a_files_spectrogram_is_there_at_once),
        cmocka_unit_test(a_peak_keeps_its_number_when_a_louder_one_comes),
    };
    return cmocka_run_group_tests_name("layout", tests, record, close_session);
}
