#include "src/io/export/matrices.h"

#include "src/io/export/output.h"
#include "src/io/text.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a matrix's largest entry: what rounding, or printing with few digits, may have done. */
static const double tolerance = 1e-4;

static size_t count_entry_bytes(const matrix_file *given)
{
    const char *type = given->file.layout.type;
    return strcmp(type, "<c8") == 0 ? 8 : strcmp(type, "<c16") == 0 ? 16 : 0;
}

void matrices_add_absent(matrix_file *given, const bool *is_absent, int n_channels)
{
    given->n_channels = n_channels;
    for (int channel = 0, row = 0; channel < n_channels; channel++)
        given->rows[channel] = is_absent[channel] ? -1 : row++;
}

static bool check_layout(matrix_file *given, bc_error *error)
{
    const npy_layout *layout = &given->file.layout;
    const int64_t *sizes = layout->sizes;
    char shape[NPY_SHAPE_SIZE];
    npy_format_shape(layout, shape);
    if (!count_entry_bytes(given))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds values of type %s in the shape %s; cross-spectral matrices are "
                    "complex64 or complex128 (<c8 or <c16)",
                    given->path, layout->type, shape);
    const int n_axes = layout->n_axes;
    if ((n_axes != 2 && n_axes != 3) || sizes[n_axes - 1] != sizes[n_axes - 2])
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has the shape %s, and needs (frequencies, microphones, microphones)%s",
                    given->path, shape,
                    n_axes == 3 && sizes[0] == sizes[1] ? "; numpy.moveaxis(csm, 2, 0) gives that"
                                                        : "");
    const int64_t n_frequencies = n_axes == 3 ? sizes[0] : 1, n_channels = sizes[1];
    if (n_frequencies < 1 || n_frequencies > BC_MAX_BINS || n_channels < 2 ||
        n_channels > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has the shape %s; it needs 1 to %d frequencies and 2 to %d microphones",
                    given->path, shape, BC_MAX_BINS, BC_MAX_MICS);
    given->n_frequencies = (int)n_frequencies;
    given->n_rows = (int)n_channels;
    matrices_add_absent(given, (const bool[BC_MAX_MICS]){false}, given->n_rows);
    const size_t n_bytes = n_frequencies * n_channels * n_channels * count_entry_bytes(given);
    return given->file.n_value_bytes >= n_bytes ||
           FAIL(error, BC_ERROR_INPUT,
                "%s is cut short: the shape %s needs %zu bytes, and it has %zu; save it again",
                given->path, shape, n_bytes, given->file.n_value_bytes);
}

static bool read_frequencies(matrix_file *given, const char *text, bc_error *error)
{
    double *frequencies_hz = given->frequencies_hz, last_hz;
    const int n_wanted = given->n_frequencies;
    if (!text)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s holds %d matri%s; give the frequency of each with --frequencies F1,F2,... "
                    "or FIRST:LAST",
                    given->path, n_wanted, n_wanted == 1 ? "x" : "ces");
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
                                     count, given->path, n_wanted, n_wanted == 1 ? "x" : "ces");
}

matrix_file *matrices_open(const char *path, const char *frequencies, bc_error *error)
{
    matrix_file *given = allocate(sizeof *given, error);
    if (!given)
        return NULL;
    given->path = path;
    if (npy_open(&given->file, path, error) && check_layout(given, error) &&
        read_frequencies(given, frequencies, error))
        return given;
    matrices_close(given);
    return NULL;
}

void matrices_close(matrix_file *given)
{
    if (given)
        npy_close(&given->file);
    free(given);
}

static double complex read_entry(const matrix_file *given, size_t k, int one, int other)
{
    if (given->rows[one] < 0 || given->rows[other] < 0)
        return 0;
    const size_t m = given->rows[one], n = given->rows[other];
    const size_t n_rows = given->n_rows, size = count_entry_bytes(given);
    const size_t index = given->file.layout.is_fortran ? (n * n_rows + m) * given->n_frequencies + k
                                                       : (k * n_rows + m) * n_rows + n;
    union {
        float complex narrow;
        double complex wide;
    } value;
    memcpy(&value, given->file.values + index * size, size);
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

static bool check_matrix(const matrix_file *given, int k, const int *channels, int count,
                         bc_error *error)
{
    const double frequency_hz = given->frequencies_hz[k];
    double largest = 0;
    for (int i = 0; i < count * count; i++) {
        const int m = channels[i / count], n = channels[i % count];
        const double magnitude = cabs(read_entry(given, k, m, n));
        if (!isfinite(magnitude))
            return FAIL(error, BC_ERROR_INPUT,
                        "%s is not finite at %g Hz, in row %d and column %d; leave that out with "
                        "--exclude or --band",
                        given->path, frequency_hz, m + 1, n + 1);
        largest = fmax(largest, magnitude);
    }
    for (int i = 0; i < count * count; i++) {
        const int m = channels[i / count], n = channels[i % count];
        const double complex here = read_entry(given, k, m, n), across = read_entry(given, k, n, m);
        if (cabs(here - conj(across)) > tolerance * largest)
            return FAIL(error, BC_ERROR_INPUT,
                        "%s is not Hermitian: at %g Hz, row %d and column %d hold %.4g%+.4gi, and "
                        "row %d and column %d hold %.4g%+.4gi, not its conjugate; store both "
                        "triangles of X_m conj(X_n)",
                        given->path, frequency_hz, m + 1, n + 1, creal(here), cimag(here), n + 1,
                        m + 1, creal(across), cimag(across));
        if (m == n && creal(here) < -tolerance * largest)
            return FAIL(error, BC_ERROR_INPUT,
                        "%s gives microphone %d a power of %.4g at %g Hz; a diagonal holds mean "
                        "squares, or zeros",
                        given->path, m + 1, creal(here), frequency_hz);
    }
    return true;
}

double matrices_find_power(const matrix_file *given, const bc_info *info, int channel)
{
    double power = 0;
    for (int k = info->first_bin; k < info->first_bin + info->n_bins; k++)
        power += creal(read_entry(given, k, channel, channel));
    return fmax(power, 0);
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

static float complex *alloc_band(const bc_imager *imager, bc_info *info, bc_error *error)
{
    info->size = sizeof *info;
    bc_imager_info(imager, info);
    float complex *matrices = malloc(sizeof *matrices * info->n_bins * info->n_mics * info->n_mics);
    if (!matrices)
        (void)FAIL_MEMORY(error);
    return matrices;
}

bool matrices_give(const matrix_file *given, const bc_config *config, bc_imager *imager,
                   bc_error *error)
{
    int mics[BC_MAX_MICS], channels[BC_MAX_MICS] = {0};
    const int count = list_in_use(config, mics);
    for (int i = 0; i < count; i++)
        channels[i] = config->channels ? config->channels[mics[i]] : mics[i];
    bc_info info;
    float complex *matrices = alloc_band(imager, &info, error), *to = matrices;
    bool is_given = matrices != NULL;
    for (int k = info.first_bin; is_given && k < info.first_bin + info.n_bins; k++) {
        is_given = check_matrix(given, k, channels, count, error);
        for (int m = 0; m < count; m++)
            for (int n = 0; n < count; n++)
                *to++ = (float complex)(config->gains[mics[m]] * config->gains[mics[n]] *
                                        read_entry(given, k, channels[m], channels[n]));
    }
    is_given =
        is_given && bc_imager_set_csm(imager, info.n_bins, (const float *)matrices, 0, error);
    free(matrices);
    return is_given;
}

bool matrices_save(output *out, const char *path, const bc_config *config, bc_imager *imager,
                   bc_error *error)
{
    bc_info info;
    float complex *matrices = alloc_band(imager, &info, error);
    if (!matrices || !bc_imager_csm(imager, info.n_bins, (float *)matrices, error) ||
        !output_open(out, path, error)) {
        free(matrices);
        return false;
    }
    npy_write_header(out->file,
                     &(npy_layout){"<c8", 3, {info.n_bins, config->n_mics, config->n_mics}});
    const float complex *next = matrices, zero = 0;
    for (int k = 0; k < info.n_bins; k++)
        for (int m = 0; m < config->n_mics; m++)
            for (int n = 0; n < config->n_mics; n++)
                fwrite(config->gains[m] != 0 && config->gains[n] != 0 ? next++ : &zero, sizeof zero,
                       1, out->file);
    free(matrices);
    return output_close(out, true, error);
}
