/* Chooses among the variables of a MATLAB file, of any version. */
#ifndef BEAMCAM_MAT_SURVEY_H
#define BEAMCAM_MAT_SURVEY_H

#include "src/io/data/data_format.h"

enum { MAT_NAME_SIZE = 64, MAT_LIST_SIZE = 200, MAT_RULES = 3 };

typedef struct {
    int count;
    char first[MAT_NAME_SIZE], text[MAT_LIST_SIZE];
} variable_list;

/* Starts as zeros, but for the request. */
typedef struct {
    const data_request *request;
    variable_list all, fitting[MAT_RULES];
    bool has_named, has_struct;
    int n_rates;
    double rate_hz; /* NaN where they differ */
} mat_survey;

/* `shape` has the axes that MATLAB shows. */
void mat_survey_add(mat_survey *seen, const char *name, const number_view *shape,
                    const char *type_name);

/* Whether a variable is the sample rate, whose value the second then takes. */
bool mat_survey_is_rate(const char *name, const number_view *shape);
void mat_survey_add_rate(mat_survey *seen, double rate_hz);

/* Gives the facts their rate, and returns the name of the variable to read; or NULL. */
const char *mat_survey_choose(const mat_survey *seen, data_facts *facts, bc_error *error);

#endif
