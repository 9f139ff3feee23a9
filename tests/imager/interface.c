/* The options, defaults and outputs that scripts depend on, each by its effect. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/waves.h"

#include <complex.h>
#include <signal.h>
#include <sndfile.h>

/* A tone of 1 Pa in the middle of a bin, so close that the four steering forms differ. */
#define NEAR "near.wav --array near.csv --gain 1 --window rect --band line:2k --diagonal keep "
#define HISS "hiss.wav --array uma16 --size 32x24 "
enum { N_MICS = 4, GREEN = 0x00FF00 };
static const double mics_m[N_MICS][2] = {{0.1, 0}, {0, 0.06}, {-0.12, 0}, {0.02, -0.09}};

static int record(void **state)
{
    (void)state;
    write_text("near.csv", "0.1,0\n0,0.06\n-0.12,0\n0.02,-0.09\n");
    return run("beamcam simulate --array near.csv --rate 16k --duration 0.25 -o near.wav --source "
               "0.08,0,0.1,tone=2k,level=93.9794 && beamcam simulate --array uma16 --rate 16k "
               "--duration 0.25 --source 0.5,0.25,2 --noise 50 -o hiss.wav")
        .status;
}

/* These focus on x_m, 0, 0.1, where the source has an x_m of 0.08. */
static double map_near(double x_m, const char *options)
{
    map(NEAR "--plane %g:%g,0:0,0.1 --size 1x1 -o one.npy %s", x_m, x_m, options);
    return read_npy("one.npy").values[0];
}

static double complex transfer(double x_m, int m)
{
    const double r_m = hypot(hypot(x_m - mics_m[m][0], mics_m[m][1]), 0.1), r_0 = hypot(x_m, 0.1);
    return r_0 / r_m * cexp(-2 * I * M_PI * 2000 / 343 * (r_m - r_0));
}

static double square_norm(double x_m)
{
    double sum = 0;
    for (int m = 0; m < N_MICS; m++)
        sum += pow(cabs(transfer(x_m, m)), 2);
    return sum;
}

/* The squared cosine between a point's transfer and the source's. */
static double find_likeness(double x_m)
{
    double complex sum = 0;
    for (int m = 0; m < N_MICS; m++)
        sum += conj(transfer(x_m, m)) * transfer(0.08, m);
    const double likeness = pow(cabs(sum), 2) / square_norm(x_m) / square_norm(0.08);
    CHECK(likeness > 0.2 && likeness < 0.9);
    return likeness;
}

static void steering_and_the_diagonal_follow_their_formulas(void **state)
{
    (void)state;
    static const char *const forms[] = {"level", "location", "classic", "inverse"};
    const double x_m = 0.05, norm = sqrt(square_norm(x_m));
    for (int i = 0; i < COUNT(forms); i++) {
        double complex sum = 0;
        double own = 0;
        for (int m = 0; m < N_MICS; m++) {
            const double complex a = transfer(x_m, m);
            const double complex weights[] = {a / norm / norm, a / sqrt(N_MICS) / norm,
                                              a / N_MICS / cabs(a), 1 / (N_MICS * conj(a))};
            const double complex part = conj(weights[i]) * transfer(0.08, m);
            sum += part, own += pow(cabs(part), 2);
        }
        const double whole = pow(cabs(sum), 2);
        CHECK_NEAR(map_near(x_m, scratch_text("--steering %s", forms[i])), whole, 1e-4);
        CHECK_NEAR(map_near(x_m, scratch_text("--steering %s --diagonal remove", forms[i])),
                   (whole - own) * N_MICS / (N_MICS - 1), 1e-4);
    }
}

/* One bin holds the tone's power over the window's noise bandwidth, which a symmetric window of
 * 1024 samples has to 0.1 %. */
static void blocks_have_their_window_length_and_overlap(void **state)
{
    (void)state;
    CHECK_NEAR(map_near(0.08, "--window rect"), 1, 1e-4);
    CHECK_NEAR(map_near(0.08, "--window hann"), 1 / 1.5, 2e-3);
    CHECK_NEAR(map_near(0.08, "--window hamming"), 1 / 1.3628, 2e-3);
    CHECK_NEAR(map_near(0.08, "--window blackman"), 1 / 1.7268, 2e-3);
    assert_int_equal(map(HISS "--block 400").n_blocks, 19);
    assert_int_equal(map(HISS "--block 400 --overlap 0.75").n_blocks, 37);
    assert_int_equal(map(HISS "--block 400 --overlap 0 --start 0.05").n_blocks, 8);
}

static void each_method_obeys_its_own_options(void **state)
{
    (void)state;
    const double unloaded = pow(square_norm(0.08) / N_MICS, 2);
    CHECK_NEAR(map_near(0.08, "--method capon") / unloaded, 1 + 0.01 / N_MICS, 1e-3);
    CHECK_NEAR(map_near(0.08, "--method capon --loading 0.8") / unloaded, 1 + 0.8 / N_MICS, 1e-3);
    CHECK_NEAR(map_near(0.05, "--method functional --gamma 3") / map_near(0.05, ""),
               pow(find_likeness(0.05), 2), 1e-3);
    const char *cleaning = "--diagonal remove --method clean-sc --damping 0.3 --iterations";
    const double dirty = map_near(0.08, "--diagonal remove");
    CHECK_NEAR(map_near(0.08, scratch_text("%s 1", cleaning)) / dirty, 0.3, 1e-3);
    CHECK_NEAR(map_near(0.08, scratch_text("%s 2", cleaning)) / dirty, 0.51, 1e-3);
    /* Of two pixels, each sweep leaves the source's short by the same factor. */
    for (int n = 1; n <= 2; n++) {
        const char *json = run_well("beamcam map " NEAR "--plane 0.08:0.12,0:0,0.1 --size 2x1 "
                                    "--method damas --iterations %d -o two.npy --json",
                                    n);
        CHECK_HOLDS(json, "\"method\": \"damas\"");
        CHECK_NEAR(read_npy("two.npy").values[0], 1 - pow(find_likeness(0.12), 2 * n), 1e-3);
    }
}

static void clipping_each_bin_adds_up_the_maps_of_the_lines(void **state)
{
    (void)state;
    map(HISS "--exact --block 32 --band line:3k -o low.npy");
    map(HISS "--exact --block 32 --band line:3.5k -o high.npy");
    map(HISS "--exact --block 32 --band 3k:4k --clip bin -o bin.npy");
    map(HISS "--exact --block 32 --band 3k:4k --clip band -o band.npy");
    const map_file sum = read_npy("low.npy"), high = read_npy("high.npy");
    const size_t count = (size_t)sum.width * sum.height;
    for (size_t i = 0; i < count; i++)
        sum.values[i] += high.values[i];
    CHECK_NEAR(worst_error(read_npy("bin.npy").values, sum.values, count, 0), 0, 1e-5);
    CHECK(worst_error(read_npy("band.npy").values, sum.values, count, 0) > 0.01);
}

static void defaults_are_the_stated_values(void **state)
{
    (void)state;
    const findings plain = map("hiss.wav --array uma16 -o plain.npy -o plain.png --bare");
    map("hiss.wav --array uma16 --weighting none --block 1024 --window hann --overlap 0.5 --size "
        "640x480 --fov 60 --distance 2 --speed 343 --flow 0,0,0 --method das --steering level "
        "--diagonal remove --clip band --range 10 --backend auto --precision float -o told.npy -o "
        "told.png --bare");
    CHECK(have_same_bytes("plain.npy", "told.npy"));
    CHECK(look_alike(read_png("plain.png"), read_png("told.png"), (region){0, 0, 640, 480}));
    /* So little work does not repay the start of a GPU. */
    assert_string_equal(plain.backend, "cpu");
    assert_string_equal(plain.sampling, "lattice");
    const char *lobes = HISS "--size 64x48 --fov 150 --band line:7k --diagonal keep --range 60";
    const findings eight = map("%s", lobes);
    assert_int_equal(eight.n_peaks, 8);
    assert_int_equal(map("%s --peaks 9", lobes).n_peaks, 9);
    for (int i = 1; i < eight.n_peaks; i++)
        CHECK(eight.peaks[i].level_db <= eight.peaks[i - 1].level_db);
}

/* Once the sound has stopped, a running average falls by 4.34 dB in each time constant. */
static void an_average_fades_with_its_time_constant(void **state)
{
    (void)state;
    const sound_file sound = make_tone(3500, 0.1, 16000);
    memset(sound.samples + (size_t)16 * 6400, 0, sizeof(float[16][1600]));
    write_sound("stop.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    static const char *const options[] = {"", "--average 0.05"};
    for (int i = 0; i < COUNT(options); i++) {
        const char *csv = run_well("beamcam track stop.wav --array uma16 --size 16x12 --block 64 "
                                   "--fps 50 --peaks 1 --csv %s | tail -4",
                                   options[i]);
        const double tau_s = i ? 0.05 : 0.125;
        CHECK_NEAR(read_cell(csv, 0, 0), 0.44, 1e-6);
        CHECK_NEAR(read_cell(csv, 3, 0), 0.5, 1e-6);
        /* The weights of all that was heard still grow towards 1. */
        const double growth = (1 - exp(-0.498 / tau_s)) / (1 - exp(-0.438 / tau_s));
        CHECK_NEAR(read_cell(csv, 0, 7) - read_cell(csv, 3, 7),
                   10 * log10(exp(0.06 / tau_s) * growth), 0.01);
    }
}

static void every_switch_is_undone_by_its_no_form(void **state)
{
    (void)state;
    const sound_file sound = read_sound("hiss.wav");
    for (size_t frame = 0; frame < (size_t)sound.n_frames; frame++)
        sound.samples[16 * frame] = 0;
    write_sound("dead.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const char *command = "beamcam map dead.wav --array uma16 --backend cpu --size 160x120";
    write_text("on.txt",
               "--json\n--mirror\n--keep-bad-channels\n--sphere\n--exact\n--bare\n--csv\n--loop\n");
    assert_string_equal(run_well("%s @on.txt --no-json --no-mirror --no-keep-bad-channels "
                                 "--no-sphere --no-exact --no-bare -o off.png",
                                 command),
                        run_well("%s", command));
    CHECK(read_png("off.png").width > 160);
    CHECK_HOLDS(run_well("%s --no-json @on.txt --size 8x6", command), "\"sampling\": \"exact\"");
    CHECK_HOLDS(run_well("beamcam track " HISS "@on.txt --no-csv"), "{\"time_s\"");
    CHECK_HOLDS(run_well("SDL_VIDEODRIVER=dummy timeout 60 beamcam view " HISS
                         "--duration 0.1 --loop --no-loop 2>&1"),
                "played");
}

static void units_scale_files_and_shapes_but_not_a_known_array(void **state)
{
    (void)state;
    write_text("pair.csv", "0,0\n3,4\n");
    CHECK_HOLDS(run_well("beamcam array pair.csv --unit m --json"), "\"aperture_m\": 5.0,");
    CHECK_HOLDS(run_well("beamcam array pair.csv --unit cm --json"), "\"aperture_m\": 0.05,");
    CHECK_HOLDS(run_well("beamcam array ring:2:80 --unit mm --json"), "\"aperture_m\": 0.08,");
    const findings plain = map(HISS "--unit m"), preset = map(HISS "--unit mm");
    assert_string_equal(plain.warnings, "");
    CHECK_HOLDS(preset.warnings, "the preset uma16 keeps its own size");
    run_well("beamcam record hiss.wav --array uma16 --unit mm -o take.wav");
    assert_string_equal(map("take.wav --size 32x24").warnings, "");
    const findings stored = map("take.wav --size 32x24 --unit mm");
    CHECK_HOLDS(stored.warnings, "stored in the recording keeps its own size");
    CHECK(preset.peaks[0].x_m == plain.peaks[0].x_m && stored.peaks[0].x_m == plain.peaks[0].x_m);
}

static void files_named_in_an_option_file_lie_beside_it(void **state)
{
    (void)state;
    run_well("mkdir rig; printf '2\\n2\\n2\\n2\\n' >rig/cal.txt");
    write_text("rig/rig.txt", "--calibration cal.txt\n--save-csm csm.npy\n");
    CHECK_NEAR(map_near(0.08, "@rig/rig.txt"), 4, 4e-4);
    CHECK(exists("rig/csm.npy"));
}

static void phat_keeps_only_the_phase(void **state)
{
    (void)state;
    write_text("uneven.txt", "1\n3\n0.5\n2\n");
    const double even = map_near(0.05, "--weighting phat");
    CHECK_NEAR(map_near(0.05, "--weighting phat --calibration uneven.txt") / even, 1, 1e-4);
    CHECK(map_near(0.05, "--calibration uneven.txt") > 1.2 * map_near(0.05, ""));
}

static void given_channels_and_calibration_replace_those_of_a_take(void **state)
{
    (void)state;
    write_text("wrong.txt", "1\n3\n0.5\n2\n");
    write_text("right.txt", "2\n2\n2\n2\n");
    run_well("beamcam record near.wav --array near.csv --channels 2,1,3,4 --invert 3 --calibration "
             "wrong.txt -o miswired.wav");
    map("miswired.wav --window rect --band line:2k --diagonal keep --plane 0.08:0.08,0:0,0.1 "
        "--size 1x1 "
        "--channels 1-4 --invert none --calibration right.txt -o one.npy");
    CHECK_NEAR(read_npy("one.npy").values[0], 4, 4e-4);
}

static void a_pipe_and_a_card_take_their_format_from_the_options(void **state)
{
    (void)state;
    const sound_file tone = make_tone(3500, 0.1, 16000);
    write_sound("tone.raw", tone, SF_FORMAT_RAW | SF_FORMAT_PCM_32 | SF_ENDIAN_LITTLE);
    const findings piped = map("- --raw s32le:16:16000 --array uma16 --size 161x121 <tone.raw");
    CHECK_NEAR(piped.peaks[0].x_m, 0.6, 0.01);
    CHECK_NEAR(piped.peaks[0].level_db, -16.99, 0.03);
    card_play(tone);
    assert_string_equal(
        map("alsa:test --array uma16 --size 32x24 --rate 16k --duration 0.1").warnings, "");
    assert_string_equal(run_well("beamcam devices | grep -v '^ '"),
                        "Sound cards\nCameras\nBack ends\n");
}

/* The pipe holds far less than is written, so blocks have been transformed when the count is made.
 */
static int count_threads(int n_asked)
{
    return (int)read_cell(
        run_well(
            "rm -f feed; mkfifo feed; beamcam map - --raw s16le:4:16k --array near.csv --block 64 "
            "--size 8x6 --backend cpu --threads %d <feed >/dev/null & "
            "(head -c 2000000 /dev/zero >&3; ls /proc/$!/task | wc -l) 3>feed; wait $!",
            n_asked),
        0, 0);
}

static void threads_are_as_many_as_asked(void **state)
{
    (void)state;
    assert_int_equal(count_threads(3) - count_threads(1), 2);
}

static void the_table_has_the_peaks_and_warnings_stay_out_of_it(void **state)
{
    (void)state;
    const char *options = HISS "--plane 0.5:1,-0.25:0.25,2 --band 2k:9k --peaks 1";
    const peak top = map("%s --size 3x3", options).peaks[0];
    CHECK(top.col == 0 && top.row == 0 && top.edge);
    const outcome result = run("beamcam map %s --size 3x3 | tr -s ' '", options);
    CHECK_HOLDS(result.out, scratch_text("peak dB FS azimuth elevation x (m) y (m) z (m)\n"
                                         " 1 %.1f 14.0° 6.9° 0.500 0.250 2.000 on the edge",
                                         top.level_db));
    CHECK_HOLDS(result.err, "beamcam: warning: ");
    CHECK(!strstr(result.out, "warning"));
}

static image draw(const char *options)
{
    map(HISS "--size 400x300 --band 2k:5k -o drawn.png %s", options);
    return read_png("drawn.png");
}

static void a_figure_has_its_map_axes_bar_band_and_level(void **state)
{
    (void)state;
    enum { WIDTH = 400, HEIGHT = 300, RIGHT = MAP_LEFT + WIDTH, BOTTOM = MAP_TOP + HEIGHT };
    const region caption = {0, 30, 700, 56}, x_axis = {MAP_LEFT, BOTTOM + 2, RIGHT, BOTTOM + 30},
                 y_axis = {0, MAP_TOP, MAP_LEFT - 2, BOTTOM},
                 beside = {RIGHT + 2, MAP_TOP, RIGHT + 150, BOTTOM};
    const image bare = draw("--bare"), figure = draw("--peaks 0");
    for (int y = 1; y < HEIGHT - 1; y++)
        CHECK(memcmp(bare.pixels + (size_t)y * WIDTH + 1,
                     figure.pixels + (size_t)(MAP_TOP + y) * figure.width + MAP_LEFT + 1,
                     sizeof(uint32_t[WIDTH - 2])) == 0);
    double x, top_y, middle_y;
    find_colour(figure, beside, 0xFCFFA4, &x, &top_y);
    find_colour(figure, beside, 0xBC3754, &x, &middle_y);
    CHECK_NEAR(top_y, MAP_TOP, 2);
    CHECK_NEAR(middle_y, MAP_TOP + HEIGHT / 2.0, 2);
    const image louder = draw("--peaks 0 --gain 1");
    const char *description = run_well("LC_ALL=C grep -ao 'hiss.wav .* dB SPL' drawn.png");
    CHECK_HOLDS(description, "5000 Hz");
    CHECK_HOLDS(description,
                scratch_text("peak %.1f dB SPL",
                             map(HISS "--size 400x300 --band 2k:5k --gain 1").peaks[0].level_db));
    CHECK(!look_alike(figure, louder, caption) && !look_alike(figure, louder, beside));
    CHECK(look_alike(figure, louder, x_axis) && look_alike(figure, louder, y_axis));
    const image farther = draw("--peaks 0 --distance 5");
    CHECK(!look_alike(figure, farther, x_axis) && !look_alike(figure, farther, y_axis));
}

/* A photo of 160 by 120 has a square that is 0.4 of half its width right of its middle, and 0.2 up.
 */
static void check_square(const char *path, double fov_deg, double x_m, double y_m)
{
    const double pixels_per_m = 79.5 / (2 * tan(fov_deg * M_PI / 360));
    double col, row;
    find_colour(read_png(path), (region){0, 0, 160, 120}, GREEN, &col, &row);
    CHECK_NEAR(col, 79.5 + pixels_per_m * x_m, 1);
    CHECK_NEAR(row, 59.5 - pixels_per_m * y_m, 1);
}

static void a_photo_lies_where_its_camera_looked(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("ffmpeg -v error -f lavfi -i color=gray:160x120,format=rgb24,drawbox=107:39:10:10:"
             "0x00FF00:fill -frames 1 photo.png -t 0.2 -c:v png film.nut");
    const char *options = HISS "--size 160x120 --bare --floor 99 -o over.png";
    const double u = 0.4 * tan(M_PI / 6), v = u / 2, narrow = 0.4 * tan(M_PI / 9), turn = M_PI / 18;
    const struct {
        const char *options;
        double fov_deg, x_m, y_m;
    } cases[] = {
        {"--fov 40 --camera-mirror --no-camera-mirror", 40, 2 * narrow, narrow},
        {"--camera-fov 40", 60, 2 * narrow, narrow},
        {"--camera-offset 0.2,-0.1", 60, 2 * u + 0.2, 2 * v - 0.1},
        {"--camera-mirror", 60, -2 * u, 2 * v},
        {"--camera-turn 10,0,0", 60, 2 * tan(atan(u) + turn), 2 * v / (cos(turn) - u * sin(turn))},
        {"--camera-turn 0,10,0", 60, 2 * u / (cos(turn) - v * sin(turn)), 2 * tan(atan(v) + turn)},
        {"--camera-turn 0,0,90", 60, -2 * v, 2 * u},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        map("%s --background photo.png %s", options, cases[i].options);
        check_square("over.png", cases[i].fov_deg, cases[i].x_m, cases[i].y_m);
    }
    const pid_t viewing =
        start("view",
              scratch_text(
                  "rm over.png; mkfifo camera; cat film.nut >camera & exec env "
                  "SDL_VIDEODRIVER=dummy beamcam view %s "
                  "--loop --camera camera --camera-mirror --camera-fov 40 --camera-offset 0.2,-0.1",
                  options));
    await_text("view.err", "the pictures have ended");
    kill(viewing, SIGTERM);
    assert_int_equal(await(viewing), 0);
    check_square("over.png", 60, 0.2 - 2 * narrow, narrow - 0.1);
}

/* Each input is a file with the name of an output. */
static void no_command_replaces_what_it_reads(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"hiss.wav", "in.png", "view in.png --array uma16"},
        {"hiss.wav", "in.mp4", "video in.mp4 --array uma16"},
        {"hiss.wav", "in.csv", "spectrum in.csv --array uma16 --at 0,0"},
        {"hiss.wav", "in.txt", "calibrate in.txt"},
        {"hiss.wav", "in.png", "map " HISS "--background in.png"},
        {"uma.txt", "in.csv", "map hiss.wav @in.csv"},
        {"near.csv", "in.wav", "simulate --array in.wav --noise 0"},
        {"near.csv", "in.png", "array in.png"},
    };
    write_text("uma.txt", "--array uma16\n");
    for (int i = 0; i < COUNT(cases); i++) {
        CHECK_REFUSED(2,
                      scratch_text("cp %s %s; SDL_VIDEODRIVER=dummy beamcam %s -o %s", cases[i][0],
                                   cases[i][1], cases[i][2], cases[i][1]),
                      "would replace the input");
        CHECK(have_same_bytes(cases[i][0], cases[i][1]));
    }
}

int test_interface(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steering_and_the_diagonal_follow_their_formulas),
        cmocka_unit_test(blocks_have_their_window_length_and_overlap),
        cmocka_unit_test(each_method_obeys_its_own_options),
        cmocka_unit_test(clipping_each_bin_adds_up_the_maps_of_the_lines),
        cmocka_unit_test(defaults_are_the_stated_values),
        cmocka_unit_test(an_average_fades_with_its_time_constant),
        cmocka_unit_test(every_switch_is_undone_by_its_no_form),
        cmocka_unit_test(units_scale_files_and_shapes_but_not_a_known_array),
        cmocka_unit_test(files_named_in_an_option_file_lie_beside_it),
        cmocka_unit_test(phat_keeps_only_the_phase),
        cmocka_unit_test(given_channels_and_calibration_replace_those_of_a_take),
        cmocka_unit_test(a_pipe_and_a_card_take_their_format_from_the_options),
        cmocka_unit_test(threads_are_as_many_as_asked),
        cmocka_unit_test(the_table_has_the_peaks_and_warnings_stay_out_of_it),
        cmocka_unit_test(a_figure_has_its_map_axes_bar_band_and_level),
        cmocka_unit_test(a_photo_lies_where_its_camera_looked),
        cmocka_unit_test(no_command_replaces_what_it_reads),
    };
    return cmocka_run_group_tests_name("interface", tests, record, NULL);
}
