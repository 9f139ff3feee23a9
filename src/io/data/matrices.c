#include "src/io/data/matrices.h"

#include "src/io/text.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a matrix's largest entry: what rounding, or printing with few digits, may have done. */
static const double tolerance = 1e-4;

void matrices_add_absent(matrix_file *given, const bool *is_absent, int n_channels)
{
    given->n_channels = n_channels;
    for (int channel = 0, row = 0; channel < n_channels; channel++)
        given->rows[channel] = is_absent[channel] ? -1 : row++;
}

/* One matrix, as rows by columns. It is valid until the next. */
static bool view_matrix(matrix_file *given, int axis, int64_t k, number_view *matrix,
                        bc_error *error)
{
    const bool is_alone = axis == AXIS_UNKNOWN;
    if (!datafile_view(given->file, is_alone ? 0 : axis, k, is_alone ? given->n_rows : 1, matrix,
                       error)) {
        error_prefix(error, "cannot read %s", given->name);
        return false;
    }
    if (!is_alone) {
        *matrix = numbers_move_to_front(numbers_move_to_front(*matrix, 2), 2);
        matrix->n_axes = 2;
    }
    return true;
}

static double complex read_stored(const number_view *matrix, int row, int col)
{
    const int64_t index[] = {row, col};
    return numbers_real(matrix, index) + I * numbers_imaginary(matrix, index);
}

static bool is_hermitian(const number_view *matrix)
{
    double largest = 0, worst = 0;
    for (int m = 0; m < matrix->sizes[0]; m++)
        for (int n = 0; n <= m; n++) {
            const double complex here = read_stored(matrix, m, n);
            largest = fmax(largest, cabs(here));
            worst = fmax(worst, cabs(here - conj(read_stored(matrix, n, m))));
        }
    return worst <= tolerance * largest;
}

/* With as many frequencies as microphones, the shape does not tell which axis is which. */
static bool find_hermitian_axis(matrix_file *given, bc_error *error)
{
    bool fits[3] = {true, false, true};
    for (int axis = 0; axis < 3; axis += 2)
        for (int k = 0; k < given->n_rows && fits[axis]; k++) {
            number_view matrix;
            if (!view_matrix(given, axis, k, &matrix, error))
                return false;
            fits[axis] = is_hermitian(&matrix);
        }
    given->frequency_axis = fits[0] ? 0 : 2;
    return fits[0] != fits[2] ||
           FAIL(error, BC_ERROR_INPUT,
                "%s holds %s, where frequency could be the first axis or the last, and %s gives "
                "Hermitian matrices; %s",
                given->name, datafile_describe(given->file)->found, fits[0] ? "each" : "neither",
                fits[0] ? "save one frequency fewer" : "store both triangles of X_m conj(X_n)");
}

static bool check_layout(matrix_file *given, bc_error *error)
{
    const data_facts *data = datafile_describe(given->file);
    const number_view *whole = &data->whole;
    const int64_t *sizes = whole->sizes;
    if (!whole->is_complex || (whole->type != NUMBER_FLOAT32 && whole->type != NUMBER_FLOAT64))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds %s; cross-spectral matrices are complex64 or complex128", given->name,
                    data->found);
    const bool is_stack = whole->n_axes == 3;
    const int axis = data->axis != AXIS_UNKNOWN ? data->axis : sizes[1] == sizes[2] ? 0 : 2;
    if ((!is_stack && whole->n_axes != 2) || sizes[1] != sizes[is_stack ? 2 - axis : 0])
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds %s, and needs (frequencies, microphones, microphones)%s", given->name,
                    data->found,
                    is_stack && sizes[0] == sizes[1] ? "; numpy.moveaxis(csm, 2, 0) gives that"
                                                     : "");
    const int64_t n_frequencies = is_stack ? sizes[axis] : 1, n_channels = sizes[1];
    if (n_frequencies < 1 || n_frequencies > BC_MAX_BINS || n_channels < 2 ||
        n_channels > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds %s; it needs 1 to %d frequencies and 2 to %d microphones",
                    given->name, data->found, BC_MAX_BINS, BC_MAX_MICS);
    given->frequency_axis = is_stack ? axis : AXIS_UNKNOWN;
    given->n_frequencies = (int)n_frequencies;
    given->n_rows = (int)n_channels;
    matrices_add_absent(given, (const bool[BC_MAX_MICS]){false}, given->n_rows);
    return data->axis != AXIS_UNKNOWN || n_frequencies != n_channels ||
           find_hermitian_axis(given, error);
}

static bool read_frequencies(matrix_file *given, const char *text, bc_error *error)
{
    double *frequencies_hz = given->frequencies_hz, last_hz;
    const int n_wanted = given->n_frequencies;
    if (!text)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s holds %d matri%s; give the frequency of each with --frequencies F1,F2,... "
                    "or FIRST:LAST",
                    given->name, n_wanted, n_wanted == 1 ? "x" : "ces");
    const char *at = text;
    int count = 0;
    bool is_read;
    do
        is_read = count < BC_MAX_BINS && text_take_frequency(&at, &frequencies_hz[count++]);
    while (is_read && text_take_mark(&at, ","));
    if (is_read && count == 1 && text_take_mark(&at, ":") &&
        (is_read = text_take_frequency(&at, &last_hz)))
        for (count += n_wanted == 1 && last_hz != frequencies_hz[0]; count < n_wanted; count++)
            frequencies_hz[count] =
                frequencies_hz[0] + (last_hz - frequencies_hz[0]) * count / (n_wanted - 1);
    if (!is_read || *at)
        return FAIL(error, BC_ERROR_SETTING,
                    "--frequencies is '%.60s'; give F1,F2,... in Hz, or FIRST:LAST where they are "
                    "evenly spaced",
                    text);
    return count == n_wanted || FAIL(error, BC_ERROR_INPUT,
                                     "--frequencies names %d, but %s holds %d matri%s; give a "
                                     "frequency for each, and choose among them with --band",
                                     count, given->name, n_wanted, n_wanted == 1 ? "x" : "ces");
}

static bool take_frequencies(matrix_file *given, const matrix_spec *spec, bc_error *error)
{
    const double *listed_hz = datafile_describe(given->file)->frequencies_hz;
    if (!listed_hz && spec->usual_hz && spec->n_usual != given->n_frequencies)
        return FAIL(error, BC_ERROR_INPUT,
                    "it holds %d matrices, and %d are needed; save both with the same --band and "
                    "--block",
                    given->n_frequencies, spec->n_usual);
    listed_hz = listed_hz ? listed_hz : spec->usual_hz;
    if (spec->frequencies || !listed_hz)
        return read_frequencies(given, spec->frequencies, error);
    memcpy(given->frequencies_hz, listed_hz, given->n_frequencies * sizeof *listed_hz);
    return true;
}

bool matrices_detect(const matrix_spec *spec, bool *are_matrices, bc_error *error)
{
    *are_matrices = spec->values.values != NULL;
    if (*are_matrices || !datafile_is_named(spec->name))
        return true;
    datafile *file =
        datafile_open(spec->name, spec->frequencies ? DATA_MATRICES : DATA_SOUND, error);
    if (!file)
        return false;
    const int64_t *sizes = datafile_describe(file)->whole.sizes;
    *are_matrices = datafile_has_matrices(file) || (spec->frequencies && sizes[0] == sizes[1]);
    datafile_close(file);
    return true;
}

matrix_file *matrices_open(const matrix_spec *spec, bc_error *error)
{
    matrix_file *given = allocate(sizeof *given, error);
    if (!given)
        return NULL;
    given->name = spec->name;
    given->file = spec->values.values ? datafile_wrap(spec->name, &spec->values, error)
                                      : datafile_open(spec->name, DATA_MATRICES, error);
    if (given->file && check_layout(given, error) && take_frequencies(given, spec, error))
        return given;
    matrices_close(given);
    return NULL;
}

void matrices_close(matrix_file *given)
{
    if (given)
        datafile_close(given->file);
    free(given);
}

/* As it is stored, for two channels. */
static double complex read_entry(const matrix_file *given, const number_view *matrix, int one,
                                 int other)
{
    if (given->rows[one] < 0 || given->rows[other] < 0)
        return 0;
    return read_stored(matrix, given->rows[one], given->rows[other]);
}

static bool check_matrix(const matrix_file *given, const number_view *matrix, int k,
                         const int *channels, int count, bc_error *error)
{
    const double frequency_hz = given->frequencies_hz[k];
    double largest = 0;
    for (int i = 0; i < count * count; i++) {
        const int m = channels[i / count], n = channels[i % count];
        const double magnitude = cabs(read_entry(given, matrix, m, n));
        if (!isfinite(magnitude))
            return FAIL(error, BC_ERROR_INPUT,
                        "%s is not finite at %g Hz, in row %d and column %d; leave that out with "
                        "--exclude or --band",
                        given->name, frequency_hz, m + 1, n + 1);
        largest = fmax(largest, magnitude);
    }
    for (int i = 0; i < count * count; i++) {
        const int m = channels[i / count], n = channels[i % count];
        const double complex here = read_entry(given, matrix, m, n),
                             across = read_entry(given, matrix, n, m);
        if (cabs(here - conj(across)) > tolerance * largest)
            return FAIL(error, BC_ERROR_INPUT,
                        "%s is not Hermitian: at %g Hz, row %d and column %d hold %.4g%+.4gi, and "
                        "row %d and column %d hold %.4g%+.4gi, not its conjugate; store both "
                        "triangles of X_m conj(X_n)",
                        given->name, frequency_hz, m + 1, n + 1, creal(here), cimag(here), n + 1,
                        m + 1, creal(across), cimag(across));
        if (m == n && creal(here) < -tolerance * largest)
            return FAIL(error, BC_ERROR_INPUT,
                        "%s gives microphone %d a power of %.4g at %g Hz; a diagonal holds mean "
                        "squares, or zeros",
                        given->name, m + 1, creal(here), frequency_hz);
    }
    return true;
}

/* The microphones that have a gain. Returns their count. */
static int list_in_use(const bc_config *config, int *mics)
{
    int count = 0;
    for (int m = 0; m < config->n_mics; m++)
        if (config->gains[m] != 0)
            mics[count++] = m;
    return count;
}

float complex *matrices_alloc_band(const bc_imager *imager, bc_info *info, bc_error *error)
{
    info->size = sizeof *info;
    bc_imager_info(imager, info);
    float complex *matrices = malloc(sizeof *matrices * info->n_bins * info->n_mics * info->n_mics);
    if (!matrices)
        (void)FAIL_MEMORY(error);
    return matrices;
}

/* Checks one frequency's matrix, and gives that of some microphones. */
static bool take_matrix(matrix_file *given, int k, const bc_config *config, const int *mics,
                        int count, float complex *to, bc_error *error)
{
    const data_facts *data = datafile_describe(given->file);
    int channels[BC_MAX_MICS] = {0};
    for (int i = 0; i < count; i++)
        channels[i] = config->channels ? config->channels[mics[i]] : mics[i];
    number_view matrix;
    if (!view_matrix(given, given->frequency_axis, k, &matrix, error) ||
        !check_matrix(given, &matrix, k, channels, count, error))
        return false;
    for (int m = 0; m < count; m++)
        for (int n = 0; n < count; n++) {
            const double complex entry = read_entry(given, &matrix, channels[m], channels[n]);
            *to++ = (float complex)(config->gains[mics[m]] * config->gains[mics[n]] * data->scale *
                                    (data->is_conjugate ? conj(entry) : entry));
        }
    for (int channel = 0; channel < given->n_channels; channel++)
        given->powers[channel] += data->scale * creal(read_entry(given, &matrix, channel, channel));
    return true;
}

bool matrices_copy(matrix_file *given, const bc_config *config, int first, int n_bins, float *to,
                   bc_error *error)
{
    int mics[BC_MAX_MICS];
    const int count = list_in_use(config, mics);
    memset(given->powers, 0, sizeof given->powers);
    for (int bin = 0; bin < n_bins; bin++)
        if (!take_matrix(given, first + bin, config, mics, count,
                         (float complex *)to + (size_t)bin * count * count, error))
            return false;
    return true;
}

bool matrices_give(matrix_file *given, const bc_config *config, bc_imager *imager, bc_error *error)
{
    bc_info info;
    float *matrices = (float *)matrices_alloc_band(imager, &info, error);
    const bool is_given =
        matrices && matrices_copy(given, config, info.first_bin, info.n_bins, matrices, error) &&
        bc_imager_set_csm(imager, info.n_bins, matrices, 0, error);
    free(matrices);
    return is_given;
}
