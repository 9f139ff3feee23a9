#include "tests/support/field.h"

#include <complex.h>
#include <fftw3.h>
#include <sndfile.h>

enum { N_FRAMES = 1 << 14, N_BINS = N_FRAMES / 2 + 1, N_SUMMED = 200 };
static const double rms = 0.05, speed_m_s = 343, origin[3] = {0};

static double find_distance_m(const double one[3], const double other[3])
{
    return hypot(hypot(one[0] - other[0], one[1] - other[1]), one[2] - other[2]);
}

static field start(int n_mics)
{
    return (field){n_mics, 1, 16000, .sources = {{{0.5, 0.3, 2}}}, 40};
}

field field_ring(int n_mics, double diameter_m)
{
    field scene = start(n_mics);
    for (int m = 0; m < n_mics; m++) {
        scene.mics_m[m][0] = diameter_m / 2 * cos(2 * M_PI * m / n_mics);
        scene.mics_m[m][1] = diameter_m / 2 * sin(2 * M_PI * m / n_mics);
    }
    return scene;
}

field field_spiral(int n_mics, double diameter_m)
{
    field scene = start(n_mics);
    for (int m = 0; m < n_mics; m++) {
        scene.mics_m[m][0] = diameter_m / 2 * sqrt((m + 0.5) / n_mics) * cos(2.39996 * m);
        scene.mics_m[m][1] = diameter_m / 2 * sqrt((m + 0.5) / n_mics) * sin(2.39996 * m);
    }
    return scene;
}

field field_grid(int n_cols, int n_rows, double pitch_m)
{
    field scene = start(n_cols * n_rows);
    for (int row = 0; row < n_rows; row++)
        for (int col = 0; col < n_cols; col++) {
            scene.mics_m[row * n_cols + col][0] = pitch_m * (col - (n_cols - 1) / 2.0);
            scene.mics_m[row * n_cols + col][1] = pitch_m * (row - (n_rows - 1) / 2.0);
        }
    return scene;
}

void field_turn(field *scene, int from, int to, double angle_deg)
{
    for (int m = 0; m < scene->n_mics; m++) {
        double *at = scene->mics_m[m];
        const double complex turned = (at[from] + I * at[to]) * cexp(I * angle_deg * M_PI / 180);
        at[from] = creal(turned);
        at[to] = cimag(turned);
    }
}

void field_write_array(const field *scene, const char *path)
{
    const char *text = "x,y,z\n";
    for (int m = 0; m < scene->n_mics; m++)
        text = scratch_text("%s%.7f,%.7f,%.7f\n", text, scene->mics_m[m][0], scene->mics_m[m][1],
                            scene->mics_m[m][2]);
    write_text(path, text);
}

static double complex draw_bin(rng_state *rng)
{
    const double re = rng_uniform(rng, -1, 1);
    return (re + I * rng_uniform(rng, -1, 1)) * sqrt(1.5 / N_FRAMES);
}

/* The source's own sound is drawn anew for each microphone, from one seed. */
static void add_source(const field *scene, int index, int mic, uint64_t seed,
                       float complex *spectrum)
{
    const field_source *source = &scene->sources[index];
    const double path_m = find_distance_m(source->at_m, scene->mics_m[mic]);
    const double size =
        rms * pow(10, source->level_db / 20) * find_distance_m(source->at_m, origin) / path_m;
    const double complex step =
        cexp(-2 * M_PI * I * scene->rate_hz / N_FRAMES * path_m / speed_m_s);
    if (source->tone_hz > 0) {
        const long bin = lround(source->tone_hz * N_FRAMES / scene->rate_hz);
        spectrum[bin] += (float complex)(size * M_SQRT1_2 * cpow(step, (double)bin));
        return;
    }
    rng_state rng = {seed * (FIELD_MAX_SOURCES + 1) + index + 1};
    double complex wave = size * step;
    for (int k = 1; k < N_BINS - 1; k++, wave *= step)
        spectrum[k] += (float complex)(wave * draw_bin(&rng));
}

sound_file field_record(const field *scene, uint64_t seed)
{
    const sound_file take = {scene->n_mics, scene->rate_hz, N_FRAMES,
                             scratch(sizeof(float) * N_FRAMES * scene->n_mics)};
    float complex *spectrum = scratch(N_BINS * sizeof *spectrum);
    float *samples = scratch(N_FRAMES * sizeof *samples);
    fftwf_plan plan = fftwf_plan_dft_c2r_1d(N_FRAMES, spectrum, samples, FFTW_ESTIMATE);
    rng_state rng = {seed * (FIELD_MAX_SOURCES + 1)};
    const double noise = rms * pow(10, -scene->snr_db / 20);
    for (int m = 0; m < scene->n_mics; m++) {
        for (int k = 0; k < N_BINS; k++)
            spectrum[k] = (float complex)(noise * draw_bin(&rng));
        for (int i = 0; i < scene->n_sources; i++)
            add_source(scene, i, m, seed, spectrum);
        fftwf_execute(plan);
        for (size_t frame = 0; frame < N_FRAMES; frame++)
            take.samples[frame * scene->n_mics + m] = samples[frame];
    }
    fftwf_destroy_plan(plan);
    return take;
}

void field_write(const char *path, sound_file take)
{
    write_sound(path, take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

sound_file field_save(const field *scene)
{
    const sound_file take = field_record(scene, 1);
    field_write("take.wav", take);
    field_write_array(scene, "array.csv");
    return take;
}

/* With level steering, w = a / |a|^2. */
static double respond_at(const field *scene, const double from_m[3], const double at_m[3],
                         double frequency_hz)
{
    double complex beam = 0;
    double diagonal = 0, norm = 0;
    for (int m = 0; m < scene->n_mics; m++) {
        const double from = find_distance_m(from_m, scene->mics_m[m]),
                     to = find_distance_m(at_m, scene->mics_m[m]);
        const double steered = find_distance_m(at_m, origin) / to,
                     size = steered * find_distance_m(from_m, origin) / from;
        beam += size * cexp(2 * M_PI * I * frequency_hz * (to - from) / speed_m_s);
        diagonal += size * size;
        norm += steered * steered;
    }
    return (creal(beam * conj(beam)) - diagonal) / (norm * norm) * scene->n_mics /
           (scene->n_mics - 1);
}

double field_respond(const field *scene, const field_source *source, const double band_hz[2],
                     const double at_m[3])
{
    const double power = rms * rms * pow(10, source->level_db / 10),
                 width_hz = band_hz[1] - band_hz[0];
    if (source->tone_hz > 0)
        return power * respond_at(scene, source->at_m, at_m, source->tone_hz);
    double sum = 0;
    for (int i = 0; i < N_SUMMED; i++)
        sum += respond_at(scene, source->at_m, at_m, band_hz[0] + width_hz * (i + 0.5) / N_SUMMED);
    return power * sum / N_SUMMED * width_hz / (scene->rate_hz / 2.0);
}

double field_spread_m(const field *scene, const double one_m[3], const double other_m[3])
{
    double least_m = INFINITY, most_m = -INFINITY;
    for (int m = 0; m < scene->n_mics; m++) {
        const double detour_m =
            find_distance_m(one_m, scene->mics_m[m]) - find_distance_m(other_m, scene->mics_m[m]);
        least_m = detour_m < least_m ? detour_m : least_m;
        most_m = detour_m > most_m ? detour_m : most_m;
    }
    return most_m - least_m;
}
