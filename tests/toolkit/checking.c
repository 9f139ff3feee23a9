/* `beamcam check` and `beamcam array`. BEAMCAM_TEST_DRAWS sets the count of seeded scenes. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/room.h"

#include <sndfile.h>

typedef struct {
    int status;
    const char *faults;   /* such as "dead[5]swapped[2,9]" */
    const char *remedy;   /* of the first */
    const char *remedies; /* of all */
    const char *whole;
} verdict;

FORMAT_FIRST static verdict check(const char *format, ...)
{
    char arguments[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(arguments, sizeof arguments, format, args);
    va_end(args);
    const outcome result = run("beamcam check %s --json", arguments);
    json_t *report = json_loads(result.out, 0, NULL), *faults = json_object_get(report, "faults");
    REQUIRE(faults, "%s", result.err);
    const char *remedy = json_string_value(json_object_get(json_array_get(faults, 0), "remedy"));
    verdict found = {result.status, "", scratch_text("%s", remedy ? remedy : ""), "", result.out};
    for (size_t i = 0; i < json_array_size(faults); i++) {
        char *channels =
            json_dumps(json_object_get(json_array_get(faults, i), "channels"), JSON_COMPACT);
        found.faults = scratch_text(
            "%s%s%s", found.faults,
            json_string_value(json_object_get(json_array_get(faults, i), "kind")), channels);
        free(channels);
        remedy = json_string_value(json_object_get(json_array_get(faults, i), "remedy"));
        if (remedy && !strstr(found.remedies, remedy))
            found.remedies = scratch_text("%s %s", found.remedies, remedy);
    }
    json_decref(report);
    CHECK((found.status == 3) == (*found.faults != '\0'));
    return found;
}

typedef enum {
    DEAD,
    NOISY,
    CLIPPED,
    INVERTED,
    SWAPPED,
    PICKUP,
    MIRRORED,
    SHIFTED,
    LATE,
    N_KINDS
} kind;
static const char *const names[SHIFTED] = {"dead",    "noisy",  "clipped", "inverted",
                                           "swapped", "pickup", "mirrored"};

/* Spoils a sound of this root mean square. `strength` runs from 0 to 1. */
static void spoil(sound_file take, kind what, int channel, int other, double rms, double strength)
{
    rng_state rng = {7};
    for (int frame = 0; frame < take.n_frames; frame++) {
        float *x = take.samples + (size_t)frame * take.n_channels, was = x[channel];
        const double limit = rms * (1 + 1.5 * strength);
        if (what == DEAD)
            x[channel] = strength < 0.5 ? 0 : 0.01F;
        else if (what == NOISY)
            x[channel] += (float)(rms * (50 + 150 * strength) * rng_uniform(&rng, -1, 1));
        else if (what == CLIPPED)
            x[channel] = (float)fmax(-limit, fmin(was, limit));
        else if (what == INVERTED)
            x[channel] = -was;
        else if (what == SWAPPED)
            x[channel] = x[other], x[other] = was;
        const float tone =
            what == PICKUP
                ? (float)(rms *
                          (0.5 + sin(2 * M_PI * (1000 + 6000 * strength) * frame / take.rate_hz)))
                : 0;
        for (int c = 0; what == PICKUP && c < take.n_channels; c++)
            x[c] += tone;
    }
}

/* Half the sources are white, and the others fall off and have a narrower band. */
static room draw_room(rng_state *rng)
{
    const double distance_m = rng_uniform(rng, 1, 4),
                 azimuth = rng_uniform(rng, 0.15, 0.7) * (rng_pick(rng, 2) ? 1 : -1),
                 elevation = rng_uniform(rng, -0.4, 0.4);
    room scene = {16 + rng_pick(rng, 49), .band_hz = {20, 22000}, .gain_spread_db = 2};
    scene.diameter_m = rng_logarithmic(rng, 0.15, 1);
    scene.source_m[0] = distance_m * cos(elevation) * sin(azimuth),
    scene.source_m[1] = distance_m * sin(elevation),
    scene.source_m[2] = distance_m * cos(elevation) * cos(azimuth);
    scene.floor_m = fmax(-scene.source_m[1], 0) + rng_uniform(rng, 0.6, 1.5);
    scene.echo = rng_uniform(rng, 0.3, 0.9);
    scene.snr_db = rng_uniform(rng, 10, 25);
    if (rng_pick(rng, 2)) {
        scene.slope = rng_uniform(rng, -0.5, 0);
        scene.band_hz[0] = rng_uniform(rng, 200, 2000);
        scene.band_hz[1] = rng_uniform(rng, 8000, 16000);
    }
    return scene;
}

static void draw_pair(rng_state *rng, const room *scene, int pair[2])
{
    double at[2][3];
    do {
        pair[0] = rng_pick(rng, scene->n_mics - 1);
        pair[1] = pair[0] + 1 + rng_pick(rng, scene->n_mics - 1 - pair[0]);
        room_locate(scene, pair[0], at[0]);
        room_locate(scene, pair[1], at[1]);
    } while (hypot(at[0][0] - at[1][0], at[0][1] - at[1][1]) < scene->diameter_m / 3);
}

/* The microphones move up by a few channels. Either the last ones wrap round to the first, or new
 * channels come before them, silent or with noise. Returns the options that read the first
 * channels. */
static const char *shift(sound_file *take, rng_state *rng)
{
    const int n_mics = take->n_channels, n_places = 1 + rng_pick(rng, 4), form = rng_pick(rng, 3);
    sound_file moved = *take;
    moved.n_channels += form > 0 ? n_places : 0;
    moved.samples = form == 2 ? rng_floats(rng, (size_t)moved.n_frames * moved.n_channels, 0.05)
                              : scratch(sizeof(float) * moved.n_frames * moved.n_channels);
    for (size_t frame = 0; frame < (size_t)moved.n_frames; frame++)
        for (int m = 0; m < n_mics; m++)
            moved.samples[frame * moved.n_channels + (m + n_places) % moved.n_channels] =
                take->samples[frame * n_mics + m];
    *take = moved;
    return scratch_text("--channels 1-%d", n_mics);
}

/* The channels from one on come later. */
static void delay(sound_file take, int first_channel, int n_frames)
{
    for (size_t frame = take.n_frames; frame-- > 0;)
        for (int c = first_channel; c < take.n_channels; c++)
            take.samples[frame * take.n_channels + c] =
                frame >= (size_t)n_frames ? take.samples[(frame - n_frames) * take.n_channels + c]
                                          : 0;
}

typedef enum { MENDED, NO_REMEDY, WRONG_MAP, ENDLESS, N_ENDINGS } ending;

/* Adds each remedy to the options until there is none. After a pass, the map must have its peak
 * within 5 degrees of where it belongs, since a turn is mended by an aim that is itself 4 degrees
 * out. */
static ending follow_remedies(verdict last, const char *options, const char *aim, const char *view,
                              peak wanted)
{
    for (int round = 0; *last.remedies; round++) {
        if (round == 5)
            return ENDLESS;
        options = scratch_text("%s%s", options, last.remedies);
        last = check("%s %s", options, aim);
    }
    if (last.status != 0)
        return NO_REMEDY;
    const peak found = map("%s %s", options, view).peaks[0];
    return hypot(found.azimuth_deg - wanted.azimuth_deg,
                 found.elevation_deg - wanted.elevation_deg) <= 5
               ? MENDED
               : WRONG_MAP;
}

static bool is_named(verdict found, kind what, const int pair[2])
{
    const char *channels = what == MIRRORED  ? "]"
                           : what == PICKUP  ? "1,2,"
                           : what == SWAPPED ? scratch_text("%d,%d]", pair[0] + 1, pair[1] + 1)
                                             : scratch_text("%d]", pair[0] + 1);
    const char *wanted = scratch_text("%s[%s", names[what], channels);
    if (what == PICKUP)
        return strncmp(found.faults, wanted, strlen(wanted)) == 0 &&
               strchr(found.faults, ']')[1] == '\0';
    return strcmp(found.faults, wanted) == 0;
}

typedef struct {
    int n_flagged, n_to_name, n_missed, endings[N_ENDINGS];
} score;

/* A scene is checked as it is, and with one fault. The aim is up to 3 degrees out each way. */
static void try_draw(int draw, score *so_far)
{
    rng_state rng = {draw + 1};
    const room scene = draw_room(&rng);
    sound_file take = room_record(&scene, &rng);
    const kind what = draw % N_KINDS;
    const double *at = scene.source_m, aim_x_m = at[0] + at[2] * rng_uniform(&rng, -0.05, 0.05),
                 aim_y_m = at[1] + at[2] * rng_uniform(&rng, -0.05, 0.05);
    const char *options =
        scratch_text("take.wav --array spiral:%d:%.17g", scene.n_mics, scene.diameter_m);
    const char *aim = scratch_text("--aim %g,%g,%g", aim_x_m, aim_y_m, at[2]);
    const char *view = scratch_text("--fov 100 --size 121x91 --duration 0.5 --distance %g", at[2]);
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const verdict healthy = check("%s %s", options, aim);
    const peak wanted = map("%s %s", options, view).peaks[0];
    int pair[2];
    draw_pair(&rng, &scene, pair);
    spoil(take, what, pair[0], pair[1], 0.03, rng_uniform(&rng, 0, 1));
    if (what == LATE)
        delay(take, pair[1], (int)rng_logarithmic(&rng, 1, 24000));
    options = scratch_text("%s %s", options,
                           what == MIRRORED  ? "--mirror"
                           : what == SHIFTED ? shift(&take, &rng)
                                             : "");
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const verdict spoilt = check("%s %s", options, aim);
    const bool is_missed = what < SHIFTED && !is_named(spoilt, what, pair);
    const ending end = follow_remedies(spoilt, options, aim, view, wanted);
    if (healthy.status != 0 || is_missed || end > NO_REMEDY)
        print_message("draw %d: healthy gives '%s', and fault %d gives '%.80s' and ending %d\n",
                      draw, healthy.faults, what, spoilt.faults, end);
    so_far->n_flagged += healthy.status != 0;
    so_far->n_to_name += what < SHIFTED;
    so_far->n_missed += is_missed;
    so_far->endings[end]++;
}

static void faults_are_named_and_mended_and_healthy_scenes_pass(void **state)
{
    (void)state;
    const int n_draws = count_draws();
    score all = {0};
    for (int draw = 0; draw < n_draws; draw++) {
        try_draw(draw, &all);
        scratch_release();
    }
    print_message(
        "of %d scenes, %d healthy ones were flagged, and %d of %d faults were not named exactly; "
        "%d were mended, and %d have no remedy\n",
        n_draws, all.n_flagged, all.n_missed, all.n_to_name, all.endings[MENDED],
        all.endings[NO_REMEDY]);
    CHECK(100 * all.n_flagged <= n_draws && 20 * all.n_missed <= all.n_to_name);
    CHECK(all.endings[WRONG_MAP] == 0 && all.endings[ENDLESS] == 0);
}

#define TAKE "take.wav --array uma16 "

static sound_file simulate(const char *scene)
{
    run_well("beamcam simulate --array uma16 --noise 55 --duration 0.5 %s -o take.wav", scene);
    return read_sound("take.wav");
}

static void several_faults_are_named_and_their_remedies_work(void **state)
{
    require_backend(*state);
    const sound_file take = simulate("--source 0.8,0.3,2");
    spoil(take, INVERTED, 4, 0, 0.06, 0);
    spoil(take, SWAPPED, 1, 10, 0.06, 0);
    spoil(take, DEAD, 6, 0, 0.06, 1);
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const verdict found =
        check(TAKE "--exclude 16 --aim 0.8,0.3,2 --backend %s", (const char *)*state);
    assert_string_equal(found.faults, "dead[7]inverted[5]swapped[2,11]");
    const char *remedies = run_well("beamcam check " TAKE
                                    "--exclude 16 | sed -n 's/.*mend it with //p' | xargs echo -n");
    assert_string_equal(remedies, "--exclude 7,16 --invert 5 --channels 1,11,3-10,2,12-16");
    assert_int_equal(check(TAKE "%s --aim 0.8,0.3,2", remedies).status, 0);
    run_well("beamcam record " TAKE "%s --gain 1 -o mended.wav", remedies);
    CHECK_NEAR(map("mended.wav --band 100:21k --size 161x121").peaks[0].level_db, 69.6, 0.2);
}

static void shifted_channels_are_found_by_their_paths(void **state)
{
    (void)state;
    simulate("--source 0.8,0.3,2");
    const verdict found = check(TAKE "--channels 3-16,1,2");
    assert_string_equal(found.faults, "shifted[]");
    assert_string_equal(found.remedy, "--channels 1-16");
    assert_string_equal(check(TAKE "--channels 16-9,1,3,5,7,2,4,6,8").faults, "mismatch[]");
    CHECK_HOLDS(run("beamcam check " TAKE "--channels 16-9,1,3,5,7,2,4,6,8").out, "no remedy");
}

static void an_aim_finds_a_mirrored_or_turned_array(void **state)
{
    (void)state;
    simulate("--source 1.2,0.4,2");
    static const char *const cases[][2] = {{"--mirror", "mirrored[]"},
                                           {"--rotate 90", "rotated[]"},
                                           {"--rotate 180", "rotated[]"},
                                           {"--mirror --rotate 180", "mirrored[]"},
                                           {"--rotate -62", "rotated[]"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const verdict found = check(TAKE "%s --aim 1.2,0.4,2", cases[i][0]);
        assert_string_equal(found.faults, cases[i][1]);
        CHECK_NEAR(map(TAKE "--fov 90 --size 81x61 %s %s", cases[i][0], found.remedy).peaks[0].x_m,
                   1.2, 0.05);
    }
    CHECK_HOLDS(check(TAKE "--aim 0,0,2").whole, "no mirror or turn explains");
    CHECK_HOLDS(check(TAKE "--mirror").whole, "--aim X,Y,Z");
    CHECK_REFUSED(2, "beamcam check " TAKE "--aim 1,2", "X,Y,Z");
    CHECK_HOLDS(check(TAKE "--rotate 55 --aim 1.2,0.4,2").whole, "--rotate 0 is the right one");
}

static void a_flat_array_may_lie_in_any_plane(void **state)
{
    (void)state;
    run_well("beamcam array spiral:16:0.3 --json | grep -o '[-0-9.e]*, [-0-9.e]*, 0.0]' | awk -F, "
             "'{print $1, 0, $2}' >table.txt");
    static const char *const places[] = {"0.5,0.5,1", "-0.4,-0.6,0.8", "0.5,-0.5,1"};
    for (int i = 0; i < COUNT(places); i++) {
        run_well(
            "beamcam simulate --array table.txt --noise 50 --duration 0.5 --source %s -o take.wav",
            places[i]);
        assert_int_equal(check("take.wav --array table.txt --aim %s", places[i]).status, 0);
    }
}

static void a_pass_says_what_it_leaves_open(void **state)
{
    (void)state;
    const sound_file take = simulate("--source 1,1,2");
    CHECK_HOLDS(check(TAKE "--mirror --rotate -90 --aim 1,1,2").whole, "or a diagonal");
    CHECK_HOLDS(check(TAKE "--aim 0.65,0.65,2").whole, "of another size");
    for (int frame = 0; frame < take.n_frames; frame++)
        take.samples[16 * frame + 4] *= 10;
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    CHECK_HOLDS(check(TAKE).whole, "the gain of channel 5, up to +20 dB");
}

static void what_cannot_be_judged_is_said(void **state)
{
    (void)state;
    static const char *const unjudged[][2] = {
        {"", "too weak or too diffuse"}, {"--source 0.8,0.3,2,tone=3k", "too narrow in pitch"}};
    for (int i = 0; i < COUNT(unjudged); i++) {
        simulate(unjudged[i][0]);
        const verdict found = check(TAKE "--invert 3");
        CHECK(found.status == 1 && strstr(found.whole, "\"judged\": false"));
        CHECK_HOLDS(found.whole, unjudged[i][1]);
    }
    simulate("--source 0,0,9");
    const verdict ahead = check(TAKE "--aim 0,0,9");
    assert_int_equal(ahead.status, 0);
    CHECK_HOLDS(ahead.whole, "a swap could not be seen");
    CHECK_HOLDS(ahead.whole, "too near the x or the y axis");
    char *all_round = "";
    for (int i = 0; i < 40; i++)
        all_round = scratch_text("%s --source %.3f,%.3f,%.3f", all_round,
                                 3 * cos(2.4 * i) * sqrt(1 - pow(i / 40.0, 2)),
                                 3 * sin(2.4 * i) * sqrt(1 - pow(i / 40.0, 2)), 3 * i / 40.0);
    simulate(scratch_text("--rate 16k %s", all_round));
    const verdict diffuse = check(TAKE "--aim 0.8,0.3,2");
    assert_string_equal(diffuse.faults, "");
    CHECK_HOLDS(diffuse.whole, "too diffuse");
}

static void an_offset_has_no_effect_and_a_shared_tone_is_suspected(void **state)
{
    (void)state;
    const sound_file take = simulate("--source 0.8,0.3,2");
    map(TAKE "--size 64x48 -o plain.npy");
    for (int i = 0; i < 16 * take.n_frames; i++)
        take.samples[i] += 0.4F;
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    assert_string_equal(map(TAKE "--size 64x48 -o offset.npy").warnings, "");
    CHECK_NEAR(worst_error(read_npy("offset.npy").values, read_npy("plain.npy").values,
                           (size_t)64 * 48, 0),
               0, 1e-4);
    assert_int_equal(check(TAKE).status, 0);
    spoil(take, PICKUP, 0, 0, 0.06, 5.8 / 6);
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const verdict found = check(TAKE);
    CHECK_HOLDS(found.faults, "pickup[1,");
    CHECK_HOLDS(found.whole, "near 6797 Hz");
}

static void a_card_is_checked_for_a_few_seconds(void **state)
{
    (void)state;
    const sound_file take = simulate("--rate 16k --duration 3.5 --source 0.8,0.3,2");
    spoil(take, INVERTED, 8, 0, 0.06, 0);
    card_play(take);
    assert_string_equal(check("alsa:test --array uma16 --rate 16k").faults, "inverted[9]");
}

static void real_recordings_pass_and_their_faults_are_named(void **state)
{
    (void)state;
    static const char *const folders[] = {"uma16_room", "kinect4", "sphere86", "sphere110"};
    for (int i = 0; i < COUNT(folders); i++) {
        const char *folder = find_data(scratch_text("real/%s", folders[i])),
                   *options = scratch_text("'%s'/*.wav --array '%s/array.csv'", folder, folder);
        CHECK(!strstr(map("%s --size 8x6", options).warnings, "channel"));
        if (i < 2)
            assert_int_equal(check("%s", options).status, 0);
    }
    static const kind kinds[] = {DEAD, INVERTED, NOISY};
    for (int i = 0; i < 16 * COUNT(kinds); i++) {
        const sound_file take = read_sound(find_data("real/uma16_room/take2.wav"));
        spoil(take, kinds[i / 16], i % 16, 0, 0.001, 0.6 * (i % 2));
        write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
        assert_string_equal(check(TAKE).faults,
                            scratch_text("%s[%d]", names[kinds[i / 16]], i % 16 + 1));
        scratch_release();
    }
}

/* Four microphones a pitch d apart are 3 dB down at sin(angle) = 0.1139 wavelengths / d, and have a
 * side lobe of -11.3 dB. */
static void an_array_is_described(void **state)
{
    (void)state;
    json_t *report = json_loads(run_well("beamcam array uma16 --json -o array.png"), 0, NULL);
    double aperture_m, x_m, y_m, z_m, band_hz[2], frequency_hz, widths_deg[2], side_lobe_db;
    int n_mics;
    CHECK(json_unpack(report, "{si sF s[[FFF]] s[FF]}", "microphones", &n_mics, "aperture_m",
                      &aperture_m, "positions_m", &x_m, &y_m, &z_m, "useful_band_hz", &band_hz[0],
                      &band_hz[1]) == 0);
    CHECK(json_unpack(json_array_get(json_object_get(report, "beams"), 6), "{sF s[FF] sF}",
                      "frequency_hz", &frequency_hz, "beam_width_deg", &widths_deg[0],
                      &widths_deg[1], "side_lobe_db", &side_lobe_db) == 0);
    json_decref(report);
    CHECK(n_mics == 16 && x_m == 0.021 && y_m == -0.063 && frequency_hz == 4000 &&
          round(band_hz[0]) == 1925 && round(band_hz[1]) == 8167);
    CHECK_NEAR(aperture_m, 0.1782, 1e-4);
    CHECK_NEAR(widths_deg[1], 2 * asin(0.1139 * 343 / 4000 / 0.042) * 180 / M_PI, 0.05);
    CHECK_NEAR(side_lobe_db, -11.3, 0.1);
    CHECK(count_colour(read_png("array.png"), (region){84, 84, 644, 644}, 0x0072B2) > 16 * 10);
    CHECK_HOLDS(run_well("beamcam array uma16 | tr -s ' \\n' ' '"),
                " 9 10 7 8 11 12 5 6 13 14 3 4 15 16 1 2 ");
    CHECK_HOLDS(run_well("beamcam array respeaker4 --mirror | tr -s ' \\n' ' '"), " 5 2 4 3 ");
    CHECK_HOLDS(run_well("beamcam array grid:4x1:0.04 --json"), "null]");
    CHECK_REFUSED(2, "beamcam array uma16 uma8", "'uma8'");
}

static void array_files_have_their_counts_and_apertures(void **state)
{
    (void)state;
    CHECK_HOLDS(run_well("beamcam array \"$RECORDINGS/../tests/fuzz/samples/array.cfg\" --json"),
                "[[-0.021, 0.063, 0.0], [0.021, 0.063, 0.0], [0.0, -0.04, 0.002]], \"channels\": "
                "[4, 2, 3]");
    CHECK_HOLDS(run_well("beamcam array \"$RECORDINGS/../tests/fuzz/samples/array.xml\" --json"),
                "[[-0.021, 0.063, 0.0], [0.021, 0.063, 0.0], [0.0, -0.04, 0.002]]");
    static const struct {
        const char *name;
        int n_mics;
        double aperture_m;
    } files[] = {
        {"spectacoular_minidsp_uma16.xml", 16, 0.1782},
        {"uav_uma16.xml", 16, 0.1782},
        {"spectacoular_transit_vogel_array75_2021.xml", 75, 4.3354},
        {"workshop_umbracoular16.xml", 16, 1.7442},
        {"odas_matrix_creator.cfg", 8, 0.1050},
        {"odas_respeaker_usb_4_mic_array.cfg", 4, 0.0640},
        {"odas_azimut_cma.cfg", 16, 0.3233},
        {"spiral96_mm.csv", 96, 0.3},
        {"tumbler16_mm.txt --unit mm", 16, 0.0808},
    };
    for (int i = 0; i < COUNT(files); i++) {
        json_t *report = json_loads(
            run_well("cd '%s'; beamcam array %s --json", find_data("arrays"), files[i].name), 0,
            NULL);
        assert_int_equal(json_integer_value(json_object_get(report, "microphones")),
                         files[i].n_mics);
        CHECK_NEAR(json_number_value(json_object_get(report, "aperture_m")), files[i].aperture_m,
                   6e-5);
        json_decref(report);
    }
    run_well("beamcam simulate --array respeaker4 --channels 2-5 --source 0.6,0.3,2 --duration 0.1 "
             "-o five.wav");
    write_sound("one.wav", (sound_file){1, 48000, 4800, scratch(sizeof(float[4800]))},
                SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    CHECK_NEAR(
        map("five.wav one.wav --array '%s/odas_respeaker_usb_4_mic_array.cfg' --steering location",
            find_data("arrays"))
            .peaks[0]
            .x_m,
        0.6, 0.02);
}

int test_checking(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_named_and_mended_and_healthy_scenes_pass),
        ON_TUNED_BACKENDS(several_faults_are_named_and_their_remedies_work),
        cmocka_unit_test(shifted_channels_are_found_by_their_paths),
        cmocka_unit_test(an_aim_finds_a_mirrored_or_turned_array),
        cmocka_unit_test(a_flat_array_may_lie_in_any_plane),
        cmocka_unit_test(a_pass_says_what_it_leaves_open),
        cmocka_unit_test(what_cannot_be_judged_is_said),
        cmocka_unit_test(an_offset_has_no_effect_and_a_shared_tone_is_suspected),
        cmocka_unit_test(a_card_is_checked_for_a_few_seconds),
        cmocka_unit_test(real_recordings_pass_and_their_faults_are_named),
        cmocka_unit_test(an_array_is_described),
        cmocka_unit_test(array_files_have_their_counts_and_apertures),
    };
    return cmocka_run_group_tests_name("checking", tests, NULL, NULL);
}
