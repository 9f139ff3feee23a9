/* cmocka, with checks of real numbers that a NaN fails, and seeded random numbers. */
#ifndef BEAMCAM_TESTS_CHECK_H
#define BEAMCAM_TESTS_CHECK_H

#include "kernels/trials/rng.h"
#include "kernels/trials/worst.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* cmocka leaves a test by a long jump, which analysers cannot see without this. */
__attribute__((noreturn, format(printf, 3, 4))) void check_fail(const char *file, int line,
                                                                const char *format, ...);
__attribute__((noreturn)) void check_skip(const char *reason);

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) REQUIRE(condition, "%s is false", #condition)
#define CHECK_NEAR(value, wanted, limit)                                                           \
    check_near(value, wanted, limit, #value, __FILE__, __LINE__)
#define CHECK_HOLDS(text, part) REQUIRE(strstr(text, part), "\"%s\" is not in: %s", part, text)

void check_near(double value, double wanted, double limit, const char *name, const char *file,
                int line);

/* Zeroed memory that lasts until the test's group ends. */
void *scratch(size_t n_bytes);
void scratch_release(void);
__attribute__((format(printf, 1, 2))) char *scratch_text(const char *format, ...);

double rng_logarithmic(rng_state *rng, double low, double high);
int rng_pick(rng_state *rng, int count);
float *rng_floats(rng_state *rng, size_t count, double magnitude); /* in scratch memory */

/* Of a seeded property: BEAMCAM_TEST_DRAWS, or 21. */
int count_draws(void);

#endif
