/* MATLAB's .mat up to version 7, through matio, which is silent unless a program asks for its log.
 * A variable keeps the axes that MATLAB shows. */
#include "src/io/data/data_format.h"

#if HAS_MATIO

#include "src/io/data/mat_survey.h"

#include <errno.h>
#include <math.h>
#include <matio.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    mat_t *file;
    matvar_t *variable;
} reader;

static number_view describe_variable(const matvar_t *variable)
{
    static const number_type types[] = {
        [MAT_C_DOUBLE] = NUMBER_FLOAT64, [MAT_C_SINGLE] = NUMBER_FLOAT32,
        [MAT_C_INT8] = NUMBER_INT8,      [MAT_C_UINT8] = NUMBER_UINT8,
        [MAT_C_INT16] = NUMBER_INT16,    [MAT_C_UINT16] = NUMBER_UINT16,
        [MAT_C_INT32] = NUMBER_INT32,    [MAT_C_UINT32] = NUMBER_UINT32,
        [MAT_C_INT64] = NUMBER_INT64,    [MAT_C_UINT64] = NUMBER_UINT64};
    number_view whole = {.is_complex = variable->isComplex};
    if (!variable->dims || variable->rank < 2 || variable->rank > NUMBERS_MAX_AXES)
        return whole;
    whole.n_axes = variable->rank;
    bool is_in_reach = true; /* of matio's indices */
    for (int axis = 0; axis < whole.n_axes; axis++) {
        whole.sizes[axis] = (int64_t)variable->dims[axis];
        is_in_reach &= variable->dims[axis] <= INT_MAX;
    }
    if (is_in_reach && !variable->isLogical && variable->class_type < sizeof types / sizeof *types)
        whole.type = types[variable->class_type];
    return whole;
}

static const char *name_type(const matvar_t *variable)
{
    static const char *const classes[] = {
        [MAT_C_EMPTY] = "empty",   [MAT_C_CELL] = "cell", [MAT_C_STRUCT] = "struct",
        [MAT_C_OBJECT] = "object", [MAT_C_CHAR] = "char", [MAT_C_SPARSE] = "sparse"};
    const number_view whole = describe_variable(variable);
    if (variable->class_type <= MAT_C_SPARSE)
        return classes[variable->class_type];
    return variable->isLogical ? "logical" : numbers_type_name(&whole);
}

/* Or NaN. */
static double read_scalar(mat_t *file, const char *name)
{
    matvar_t *scalar = Mat_VarRead(file, name);
    double value = NAN;
    if (scalar && scalar->data && !scalar->isComplex && scalar->nbytes > 0)
        value = numbers_real(&(number_view){scalar->data, describe_variable(scalar).type}, NULL);
    Mat_VarFree(scalar);
    return value;
}

/* To read a value would lose the place in the file, so the rates are read afterwards. */
static void survey_variables(mat_t *file, mat_survey *seen)
{
    enum { MAX_RATES = 4 };
    char rate_names[MAX_RATES][MAT_NAME_SIZE];
    int n_rates = 0;
    for (matvar_t *each; (each = Mat_VarReadNextInfo(file)); Mat_VarFree(each)) {
        if (!each->name || !*each->name)
            continue;
        const number_view shape = describe_variable(each);
        mat_survey_add(seen, each->name, &shape, name_type(each));
        if (mat_survey_is_rate(each->name, &shape) && n_rates < MAX_RATES)
            snprintf(rate_names[n_rates++], MAT_NAME_SIZE, "%s", each->name);
    }
    for (int i = 0; i < n_rates; i++)
        mat_survey_add_rate(seen, read_scalar(file, rate_names[i]));
}

/* matio takes the end of a file for the end of its variables, and may read zeros past it. Up to
 * version 7, a header is followed by elements that each begin with their type and length. */
static bool check_length(const char *path, bc_error *error)
{
    enum { HEADER_BYTES = 128 };
    char header[HEADER_BYTES];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    const bool is_swapped =
        fread(header, sizeof header, 1, file) == 1 && header[HEADER_BYTES - 2] == 'M';
    off_t end = HEADER_BYTES;
    for (uint32_t tag[2]; fseeko(file, end, SEEK_SET) == 0 && fread(tag, sizeof tag, 1, file) == 1;)
        end += (off_t)sizeof tag + (is_swapped ? __builtin_bswap32(tag[1]) : tag[1]);
    const off_t file_bytes = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : 0;
    fclose(file);
    /* libsndfile counts the last element's type and length as well. */
    return end <= file_bytes + 8 ||
           FAIL(error, BC_ERROR_INPUT,
                "%s is cut short: its variables need %lld bytes, and it has %lld; save it again",
                path, (long long)end, (long long)file_bytes);
}

static bool open_mat(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    reader *r = state;
    r->file = Mat_Open(request->path, MAT_ACC_RDONLY);
    if (!r->file)
        return FAIL(error, BC_ERROR_INPUT,
                    "cannot open %s as a MATLAB file; it is damaged or of another format, such as "
                    "Octave's text: write it with save -v7 or -v7.3",
                    request->path);
    if (Mat_GetVersion(r->file) == MAT_FT_MAT5 && !check_length(request->path, error))
        return false;
    mat_survey seen = {request};
    survey_variables(r->file, &seen);
    const char *name = mat_survey_choose(&seen, facts, error);
    if (!name)
        return false;
    r->variable = Mat_VarReadInfo(r->file, name);
    if (!r->variable)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s in %s, which is damaged", name,
                    request->path);
    facts->whole = describe_variable(r->variable);
    datafile_name_values(facts, name_type(r->variable));
    return true;
}

static void close_mat(void *state)
{
    const reader *r = state;
    Mat_VarFree(r->variable);
    if (r->file)
        Mat_Close(r->file);
}

static bool refuse_damaged(bc_error *error)
{
    return FAIL(error, BC_ERROR_INPUT,
                "it is damaged, or too large for the memory; a long one needs save -v7.3");
}

static bool fetch_from_whole(const reader *r, const int64_t *first, number_view *part,
                             bc_error *error)
{
    matvar_t *variable = r->variable;
    if (!variable->data && Mat_VarReadDataAll(r->file, variable) != 0) {
        /* It may leave half-read values behind, which must not serve a second try. */
        variable->nbytes = 0;
        return refuse_damaged(error);
    }
    const mat_complex_split_t *parts = variable->data;
    if (!variable->data || variable->nbytes == 0 || (part->is_complex && !(parts->Re && parts->Im)))
        return refuse_damaged(error);
    number_view view = numbers_lay_out(describe_variable(variable), FIRST_AXIS_FASTEST,
                                       part->is_complex ? parts->Re : variable->data,
                                       part->is_complex ? parts->Im : NULL);
    for (int axis = 0; axis < view.n_axes; axis++)
        view = numbers_slice(view, axis, first[axis], part->sizes[axis]);
    *part = view;
    return true;
}

/* matio seeks for each value of a box. But the part is a stretch of one axis,
 * and so is a run of values for each step of the slower axes. */
static bool read_runs(const reader *r, const int64_t *first, const number_view *part,
                      mat_complex_split_t to)
{
    int64_t start = 0, length = 1, step = 1, n_runs = 1;
    for (int axis = 0; axis < part->n_axes; axis++)
        if (length == step) {
            start += first[axis] * step;
            length *= part->sizes[axis];
            step *= (int64_t)r->variable->dims[axis];
        } else {
            n_runs *= part->sizes[axis];
        }
    const int64_t run_bytes = length * numbers_part_bytes(part->type);
    for (int64_t run = 0; run < n_runs; run++, start += step) {
        if (start + length > INT_MAX ||
            Mat_VarReadDataLinear(r->file, r->variable, to.Im ? &to : to.Re, (int)start, 1,
                                  (int)length) != 0)
            return false;
        to = (mat_complex_split_t){(char *)to.Re + run_bytes,
                                   to.Im ? (char *)to.Im + run_bytes : NULL};
    }
    return true;
}

static bool fetch_mat(const void *state, const int64_t *first, void *room, number_view *part,
                      bc_error *error)
{
    const reader *r = state;
    /* Version 7 packs a variable as one stream, which matio would unpack anew for each part. */
    if (r->variable->compression != MAT_COMPRESSION_NONE)
        return fetch_from_whole(r, first, part, error);
    const mat_complex_split_t to = {
        room, part->is_complex ? (char *)room + (size_t)numbers_count_bytes(part) / 2 : NULL};
    *part = numbers_lay_out(*part, FIRST_AXIS_FASTEST, to.Re, to.Im);
    return read_runs(r, first, part, to) || FAIL(error, BC_ERROR_INPUT, "it is damaged");
}

const data_format format_mat = {sizeof(reader), 4 << 20, open_mat, close_mat, fetch_mat};

#else

static bool refuse(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    (void)state, (void)facts;
    return FAIL(error, BC_ERROR_SYSTEM,
                "cannot read %s: this beamcam was built with MATIO=0; save the variable as a .npy",
                request->path);
}

const data_format format_mat = {.open = refuse};

#endif
