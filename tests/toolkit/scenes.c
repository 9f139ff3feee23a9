/* Notices over seeded scenes: healthy ones get only true ones, and ghosts get theirs. The truth
 * comes from the scene, and from the array's response in float64. BEAMCAM_TEST_DRAWS sets their
 * count. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

/* A lobe 6 dB below its source is a cause to speak of aliasing. */
static const double true_share = 0.25;

typedef struct {
    field sound;
    double normal[3]; /* of the array's plane */
    bool is_sphere;
    double distance_m, fov_deg, band_hz[2];
    const char *band, *method;
} scene;

/* Half the arrays face the view. The others lie level, stand sideways, or have any slant. */
static void draw_array(scene *s, rng_state *rng)
{
    const int shape = rng_pick(rng, 3), n_first = rng_pick(rng, 49), n_second = rng_pick(rng, 4);
    const double size = rng_uniform(rng, 0, 1);
    s->sound = shape == 0   ? field_spiral(16 + n_first, 0.15 * pow(8, size))
               : shape == 1 ? field_ring(6 + n_first % 19, 0.08 * pow(6, size))
                            : field_grid(3 + n_first % 5, 3 + n_second, 0.02 * pow(4, size));
    s->sound.rate_hz = 48000;
    field axis = {1, .mics_m = {{0, 0, 1}}};
    const int plane = rng_pick(rng, 6);
    const double roll_deg = rng_uniform(rng, 0, 360), slant_deg = rng_uniform(rng, -90, 90);
    const double tilt_deg = plane == 3 ? 90 : plane == 5 ? rng_uniform(rng, -90, 90) : 0;
    const double pan_deg = plane == 4 ? 90 : plane == 5 ? slant_deg : 0;
    field *both[] = {&s->sound, &axis};
    for (int i = 0; i < 2; i++) {
        field_turn(both[i], 0, 1, plane == 0 ? 0 : roll_deg);
        field_turn(both[i], 2, 1, tilt_deg);
        field_turn(both[i], 2, 0, pan_deg);
    }
    memcpy(s->normal, axis.mics_m[0], sizeof s->normal);
    field_write_array(&s->sound, "array.csv");
}

/* A healthy band lies within the useful one. Any other is narrow, and may lie far above it. */
static void draw_band(scene *s, rng_state *rng, bool is_healthy)
{
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = s->sound.n_mics;
    config.positions_m = (const double *)s->sound.mics_m;
    config.rate_hz = s->sound.rate_hz;
    bc_info info = {.size = sizeof info};
    SUCCEEDS(bc_config_check(&config, &info, &failure));
    const double *useful_hz = info.useful_band_hz;
    const double ratio =
        is_healthy ? (rng_pick(rng, 2) ? 2 : 1.26) : rng_logarithmic(rng, 1.04, 1.5);
    const double top_hz = is_healthy ? useful_hz[1] : fmin(3 * useful_hz[1], 21000);
    s->band_hz[0] =
        round(rng_logarithmic(rng, is_healthy ? useful_hz[0] : top_hz / 4, top_hz / ratio));
    s->band_hz[1] = fmax(round(ratio * s->band_hz[0]), s->band_hz[0] + 100);
    s->band = scratch_text("--band %g:%g", s->band_hz[0], s->band_hz[1]);
    if (is_healthy && rng_pick(rng, 2)) {
        memcpy(s->band_hz, useful_hz, sizeof s->band_hz);
        s->band = "";
    }
}

/* Each lies on the focus. A quarter are tones, and a fifth of the first ones lie straight ahead. */
static void draw_source(scene *s, rng_state *rng, int index)
{
    const bool is_ahead = index == 0 && rng_pick(rng, 5) == 0;
    const double across = is_ahead ? 0 : rng_uniform(rng, -0.9, 0.9),
                 up = is_ahead ? 0 : rng_uniform(rng, -0.9, 0.9);
    const double half_m = s->distance_m * tan(s->fov_deg * M_PI / 360),
                 level_m = s->distance_m * cos(1.2 * up);
    field_source *source = &s->sound.sources[index];
    *source = s->is_sphere
                  ? (field_source){{level_m * sin(M_PI * across), s->distance_m * sin(1.2 * up),
                                    level_m * cos(M_PI * across)}}
                  : (field_source){{half_m * across, 0.75 * half_m * up, s->distance_m}};
    source->level_db = index == 0 ? 0 : rng_uniform(rng, -9, 0);
    if (rng_pick(rng, 4) > 0)
        return;
    const double width_hz = s->band_hz[1] - s->band_hz[0];
    source->tone_hz = s->band_hz[0] + width_hz * rng_uniform(rng, 0.3, 0.9);
    source->level_db += 10 * log10(width_hz / 24000);
}

static scene draw_scene(uint64_t seed, bool is_healthy)
{
    static const char *const methods[] = {"das", "das", "das", "das", "das", "clean-sc"};
    rng_state rng = {seed};
    scene s = {.is_sphere = rng_pick(&rng, 6) == 0};
    s.distance_m = rng_logarithmic(&rng, 1, 8);
    s.fov_deg = is_healthy ? rng_uniform(&rng, 40, 90) : rng_uniform(&rng, 60, 130);
    s.method = methods[rng_pick(&rng, COUNT(methods))];
    draw_array(&s, &rng);
    draw_band(&s, &rng, is_healthy);
    s.sound.n_sources = 1 + rng_pick(&rng, FIELD_MAX_SOURCES);
    s.sound.snr_db = rng_uniform(&rng, 5, 40);
    for (int i = 0; i < s.sound.n_sources; i++)
        draw_source(&s, &rng, i);
    return s;
}

static const bc_map *map_scene(const scene *s, sound_file take, const char *options)
{
    open_session(
        "map",
        scratch_text("--array array.csv --size 241x181 --backend cpu --distance %.17g %s %s %s",
                     s->distance_m, s->band, options,
                     s->is_sphere ? "--sphere" : scratch_text("--fov %.17g", s->fov_deg)));
    SUCCEEDS(bc_session_set_samples(session, FRAMES(take.samples, take.n_frames, take.n_channels),
                                    take.rate_hz, &failure));
    const bc_map *found = bc_session_map(session, &failure);
    SUCCEEDS(found);
    return found;
}

static bool sounds_alike(const scene *s, const field_source *source, const double at_m[3])
{
    return field_spread_m(&s->sound, source->at_m, at_m) < 343 / s->band_hz[1] / 2;
}

/* What the sources whose delays are not those of a point show there, against the one that shows
 * most. */
static double find_lobe_share(const scene *s, const double at_m[3])
{
    double sum = 0, most = 0, own = INFINITY;
    for (const field_source *source = s->sound.sources;
         source < s->sound.sources + s->sound.n_sources; source++) {
        const double shown =
            sounds_alike(s, source, at_m) ? 0 : field_respond(&s->sound, source, s->band_hz, at_m);
        sum += shown;
        if (shown > most) {
            most = shown;
            own = field_respond(&s->sound, source, s->band_hz, source->at_m);
        }
    }
    return fmax(sum, most) / own;
}

static bool has_high_lobe(const scene *s, sound_file take)
{
    for (const bc_peak *const *at = map_scene(s, take, "--peaks 100 --range 20")->peaks; *at; at++)
        if (find_lobe_share(s, (const double[]){(*at)->x_m, (*at)->y_m, (*at)->z_m}) >= true_share)
            return true;
    return false;
}

static bool reaches_both_sides(const scene *s)
{
    const double half = tan(s->fov_deg * M_PI / 360);
    return s->is_sphere ||
           half * (fabs(s->normal[0]) + 0.75 * fabs(s->normal[1])) > fabs(s->normal[2]);
}

/* It names a direction that is about as loud as the loudest source. */
static bool is_loud_outside(const scene *s, const char *text)
{
    char *rest;
    const double azimuth =
        strtod(strstr(text, "azimuth ") + strlen("azimuth "), &rest) * M_PI / 180;
    const double elevation =
        strtod(strstr(rest, "elevation ") + strlen("elevation "), NULL) * M_PI / 180;
    const double level_m = s->distance_m * cos(elevation);
    return find_lobe_share(s,
                           (const double[]){level_m * sin(azimuth), s->distance_m * sin(elevation),
                                            level_m * cos(azimuth)}) >= 2 * true_share;
}

/* Returns the codes of those that are not true. */
static const char *find_untrue(const scene *s, sound_file take, int *n_notices)
{
    const char *untrue = "";
    bool says_aliasing = false;
    for (const bc_notice *const *item =
             map_scene(s, take, scratch_text("--method %s", s->method))->notices;
         *item; item++) {
        const char *code = (*item)->code;
        ++*n_notices;
        if (strcmp(code, "aliasing") == 0)
            says_aliasing = true;
        else if (!(strcmp(code, "flat-array") == 0 && reaches_both_sides(s)) &&
                 !(strcmp(code, "source-outside-view") == 0 && is_loud_outside(s, (*item)->text)))
            untrue = scratch_text("%s %s (%s)", untrue, code, (*item)->text);
    }
    return says_aliasing && !has_high_lobe(s, take) ? scratch_text("%s aliasing", untrue) : untrue;
}

static void healthy_scenes_get_only_true_notices(void **state)
{
    (void)state;
    const int n_draws = count_draws();
    int n_wronged = 0, n_notices = 0;
    for (int draw = 1; draw <= n_draws; draw++) {
        const scene s = draw_scene(draw, true);
        const char *untrue = find_untrue(&s, field_record(&s.sound, draw), &n_notices);
        if (*untrue)
            print_message("draw %d, %d microphones, %d sources, %s %s:%s\n", draw, s.sound.n_mics,
                          s.sound.n_sources, s.method, s.band, untrue);
        n_wronged += *untrue != '\0';
        close_session(NULL);
        scratch_release();
    }
    print_message("%d healthy scenes got %d notices, and %d of them an untrue one\n", n_draws,
                  n_notices, n_wronged);
    CHECK(100 * n_wronged <= n_draws);
}

static double find_angle(const double one[3], const double other[3])
{
    const double product = one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
    return acos(fmin(product / hypot(hypot(one[0], one[1]), one[2]) /
                         hypot(hypot(other[0], other[1]), other[2]),
                     1));
}

/* Each source has the peak that is nearest to it. Any other within 3 dB is a ghost: returns the
 * code of the notice that the first one needs, or NULL. */
static const char *find_ghost(const scene *s, const bc_map *found)
{
    double places_m[8][3];
    int n_peaks = 0;
    bool is_source[8] = {false};
    for (; n_peaks < COUNT(is_source) && found->peaks[n_peaks]; n_peaks++) {
        const bc_peak *at = found->peaks[n_peaks];
        memcpy(places_m[n_peaks], (const double[]){at->x_m, at->y_m, at->z_m}, sizeof *places_m);
    }
    for (int i = 0; i < s->sound.n_sources; i++) {
        const double *source_m = s->sound.sources[i].at_m;
        int nearest = 0;
        for (int p = 1; p < n_peaks; p++)
            nearest = find_angle(places_m[p], source_m) < find_angle(places_m[nearest], source_m)
                          ? p
                          : nearest;
        is_source[nearest] = true;
    }
    for (int p = 0; p < n_peaks && found->peaks[p]->level_db >= found->peaks[0]->level_db - 3;
         p++) {
        if (is_source[p])
            continue;
        for (int i = 0; i < s->sound.n_sources; i++)
            if (sounds_alike(s, &s->sound.sources[i], places_m[p]))
                return "flat-array";
        return "aliasing";
    }
    return NULL;
}

static void ghosts_and_mirror_images_get_their_notices(void **state)
{
    (void)state;
    const int n_wanted = count_draws();
    int n_missed = 0, n_mirrors = 0, draw = 1000000;
    for (int n_scenes = 0; n_scenes < n_wanted; draw++) {
        const scene s = draw_scene(draw, false);
        const bc_map *found =
            map_scene(&s, field_record(&s.sound, draw), scratch_text("--method %s", s.method));
        const char *code = find_ghost(&s, found);
        if (code && !find_notice(found->notices, code)) {
            print_message("draw %d, %d microphones, %d sources, %s %s: no %s\n", draw,
                          s.sound.n_mics, s.sound.n_sources, s.method, s.band, code);
            n_missed++;
        }
        n_scenes += code != NULL;
        n_mirrors += code && strcmp(code, "flat-array") == 0;
        close_session(NULL);
        scratch_release();
    }
    print_message("of %d scenes with a ghost, %d of them a mirror image, %d lack its notice\n",
                  n_wanted, n_mirrors, n_missed);
    CHECK(50 * n_missed <= n_wanted);
}

int test_scenes(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_scenes_get_only_true_notices),
        cmocka_unit_test(ghosts_and_mirror_images_get_their_notices),
    };
    return cmocka_run_group_tests_name("scenes", tests, NULL, close_session);
}
