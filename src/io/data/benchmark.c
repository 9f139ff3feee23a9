#include "src/io/data/benchmark.h"

#if HAS_HDF5

#include "src/io/text.h"

#include <math.h>
#include <string.h>

/* A column-major program that writes the format's shapes leaves every dataset's axes reversed. */
typedef enum { AXES_UNSTATED, AXES_PLAIN, AXES_REVERSED } axes_order;

/* Of a bin's width: frequencies may have been stored as float32, or rounded. */
static const double spacing_tolerance = 0.01;

static bool has_shape(const number_view *view, int64_t first, int64_t second, int64_t third)
{
    return view->n_axes == 3 && view->sizes[0] == first && view->sizes[1] == second &&
           view->sizes[2] == third;
}

/* dataLayout is 2 by 3 by 4, and counts from 1 to 24 with the axis of 2 running fastest. */
static bool read_order(hid_t file, data_facts *facts, axes_order *order, bc_error *error)
{
    double values[24];
    const number_view layout = hdf5_read_numbers(file, "MetaData", "dataLayout", values, 24);
    *order = has_shape(&layout, 2, 3, 4)   ? AXES_PLAIN
             : has_shape(&layout, 4, 3, 2) ? AXES_REVERSED
                                           : AXES_UNSTATED;
    char shape[NUMBERS_SHAPE_SIZE];
    numbers_format_shape(layout.n_axes, layout.sizes, shape);
    if (*order == AXES_UNSTATED)
        return layout.n_axes == 0 ||
               FAIL(error, BC_ERROR_INPUT,
                    "%s has a dataLayout of the shape %s, so the order of its axes is unknown; "
                    "write it as (2, 3, 4)",
                    facts->name, shape);
    bool is_in_order = layout.type != NUMBER_OTHER;
    for (int i = 0; i < 24 && is_in_order; i++) {
        const int64_t plain[] = {i % 2, i / 2 % 3, i / 6}, reversed[] = {i / 6, i / 2 % 3, i % 2};
        is_in_order = numbers_real(&layout, *order == AXES_PLAIN ? plain : reversed) == i + 1;
    }
    if (!is_in_order)
        bunch_raise(&facts->warnings, NOTICE_UNSURE_CONVENTION,
                    "the file's dataLayout does not count from 1 to 24 in the format's order, so "
                    "its other values may be out of order too; they are read as its shape %s "
                    "says: check the map against a known source",
                    shape);
    return true;
}

/* Where there is no dataLayout, their shape shows the order. */
static bool read_positions(hid_t file, const char *name, axes_order *order, measurement *measured,
                           bc_error *error)
{
    double values[3 * BC_MAX_MICS];
    number_view stored = hdf5_read_numbers(file, "MetaData/ArrayAttributes", "microphonePositionsM",
                                           values, 3 * BC_MAX_MICS);
    if (stored.n_axes == 0)
        return true;
    char shape[NUMBERS_SHAPE_SIZE];
    if (stored.type == NUMBER_OTHER || stored.n_axes != 2 ||
        (stored.sizes[0] != 3 && stored.sizes[1] != 3))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has microphonePositionsM of the shape %s; it needs (microphones, 3) "
                    "numbers, for up to %d microphones",
                    name, numbers_format_shape(stored.n_axes, stored.sizes, shape), BC_MAX_MICS);
    const bool is_reversed =
        stored.sizes[1] != 3 || (stored.sizes[0] == 3 && *order == AXES_REVERSED);
    if (*order == AXES_UNSTATED && stored.sizes[0] != stored.sizes[1])
        *order = is_reversed ? AXES_REVERSED : AXES_PLAIN;
    stored = numbers_move_to_front(stored, is_reversed);
    measured->n_mics = (int)stored.sizes[0];
    for (int m = 0; m < measured->n_mics; m++)
        for (int axis = 0; axis < 3; axis++)
            measured->positions_m[m][axis] = numbers_real(&stored, (const int64_t[]){m, axis});
    return true;
}

/* Writers disagree on the group that these belong to. */
static void read_air(hid_t file, measurement *measured)
{
    static const char *const groups[] = {"MeasurementData", "MetaData/TestAttributes", "MetaData"};
    bool has_mach = false;
    measured->speed_m_s = NAN;
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        if (isnan(measured->speed_m_s))
            measured->speed_m_s = hdf5_read_number(file, groups[i], "speedOfSoundMPerS");
        if (!has_mach)
            has_mach = hdf5_read_numbers(file, groups[i], "machNumber", measured->mach, 3).type !=
                       NUMBER_OTHER;
    }
    hdf5_read_text(file, "MetaData/TestAttributes", "flowType", measured->flow_type,
                   sizeof measured->flow_type);
}

static void describe_sound(hid_t file, axes_order order, data_facts *facts)
{
    const int64_t *sizes = facts->whole.sizes;
    const int n_mics = facts->measured->n_mics;
    if (order != AXES_UNSTATED && facts->whole.n_axes == 2)
        facts->axis = order == AXES_REVERSED;
    /* Unlike matrices, sound loses nothing by lying the other way. */
    if (facts->whole.n_axes == 2 && n_mics > 0 && (sizes[0] == n_mics) != (sizes[1] == n_mics))
        facts->axis = sizes[0] == n_mics;
    facts->rate_name = "sampleRateHz";
    facts->no_rate = "its /MicrophoneData has no sampleRateHz";
    facts->rate_hz = hdf5_read_number(file, BENCHMARK_SOUND, facts->rate_name);
    if (isnan(facts->rate_hz))
        facts->rate_hz = hdf5_read_number(file, "MicrophoneData", facts->rate_name);
}

static bool read_frequencies(hid_t file, double *frequencies_hz, data_facts *facts, bc_error *error)
{
    const number_view listed =
        hdf5_read_numbers(file, "CsmData", "binCenterFrequenciesHz", frequencies_hz, BC_MAX_BINS);
    const double count = numbers_count_bytes(&listed) / sizeof *frequencies_hz;
    const int64_t n_matrices = facts->whole.sizes[facts->axis];
    if (count == 0)
        return true;
    facts->frequencies_hz = frequencies_hz;
    return count == (double)n_matrices ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has %.0f binCenterFrequenciesHz for %lld matrices; it needs one for each",
                facts->name, count, (long long)n_matrices);
}

/* 0 unless the frequencies are evenly spaced. */
static double find_bin_hz(const data_facts *facts)
{
    const double *frequencies_hz = facts->frequencies_hz;
    const int64_t last = facts->whole.sizes[facts->axis] - 1;
    if (!frequencies_hz || last < 1)
        return 0;
    const double bin_hz = (frequencies_hz[last] - frequencies_hz[0]) / (double)last;
    for (int64_t k = 0; k < last; k++)
        if (!(fabs(frequencies_hz[k + 1] - frequencies_hz[k] - bin_hz) <=
              spacing_tolerance * bin_hz))
            return 0;
    return bin_hz;
}

static bool read_units(hid_t file, data_facts *facts, bc_error *error)
{
    char units[64], spectrum[64];
    hdf5_read_text(file, "CsmData", "csmUnits", units, sizeof units);
    hdf5_read_text(file, "CsmData", "spectrumType", spectrum, sizeof spectrum);
    const bool is_density = *units ? text_find_choice("Pa^2/Hz|Pa2/Hz|Pa²/Hz", units) >= 0
                                   : strcasecmp(spectrum, "psd") == 0;
    if (*units && !is_density && text_find_choice("Pa^2|Pa2|Pa²", units) < 0)
        return FAIL(error, BC_ERROR_INPUT, "%s has the csmUnits '%s'; they must be Pa^2 or Pa^2/Hz",
                    facts->name, units);
    if (!*units && !*spectrum)
        bunch_raise(&facts->warnings, NOTICE_UNSURE_CONVENTION,
                    "the file states no csmUnits, and Pa^2 is taken; if they are Pa^2/Hz, give the "
                    "square root of a bin's width in Hz as --gain");
    const double bin_hz = find_bin_hz(facts);
    if (is_density && bin_hz > 0)
        facts->scale = bin_hz;
    else if (is_density)
        bunch_raise(&facts->warnings, NOTICE_UNSURE_CONVENTION,
                    "the matrices are in Pa^2/Hz, and their frequencies do not show a bin's width, "
                    "so each counts for 1 Hz; give the square root of that width as --gain");
    return true;
}

static bool describe_matrices(hid_t file, axes_order order, benchmark *kept, data_facts *facts,
                              bc_error *error)
{
    const bool is_reversed = order == AXES_REVERSED;
    const int64_t *sizes = facts->whole.sizes;
    facts->axis = is_reversed ? 0 : 2;
    if (facts->whole.n_axes != 3 || sizes[1] != sizes[2 - facts->axis])
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds %s, and its layout calls for %s; in any other order rows cannot be "
                    "told from columns, which would turn the map half round",
                    facts->name, facts->found,
                    is_reversed ? "(frequencies, microphones, microphones)"
                                : "(microphones, microphones, frequencies)");
    const double sign = hdf5_read_number(file, "CsmData", "fftSign");
    if (fabs(sign) != 1)
        bunch_raise(&facts->warnings, NOTICE_UNSURE_CONVENTION,
                    "the file states no fftSign of +1 or -1, and +1 is taken; if it is -1, the map "
                    "is turned half round and blurred: add that attribute to /CsmData");
    /* The transpose of a Hermitian matrix is its conjugate. */
    facts->is_conjugate = (sign == -1) != is_reversed;
    return read_frequencies(file, kept->frequencies_hz, facts, error) &&
           read_units(file, facts, error);
}

bool benchmark_describe(hid_t file, data_kind kind, benchmark *kept, data_facts *facts,
                        bc_error *error)
{
    axes_order order;
    if (!read_order(file, facts, &order, error) ||
        !read_positions(file, facts->name, &order, &kept->measured, error))
        return false;
    read_air(file, &kept->measured);
    facts->measured = &kept->measured;
    if (kind == DATA_MATRICES)
        return describe_matrices(file, order, kept, facts, error);
    if (kind == DATA_SOUND) {
        describe_sound(file, order, facts);
        return true;
    }
    facts->axis = 0;
    facts->whole =
        numbers_lay_out((number_view){NULL, NUMBER_FLOAT64, 2, {kept->measured.n_mics, 3}},
                        LAST_AXIS_FASTEST, kept->measured.positions_m, NULL);
    return true;
}

#endif
