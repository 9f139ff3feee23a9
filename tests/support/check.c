#include "tests/support/check.h"

typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

static block *blocks;

void check_fail(const char *file, int line, const char *format, ...)
{
    char message[900];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    _assert_true(0, message, file, line);
    abort();
}

void check_skip(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void check_near(double value, double wanted, double limit, const char *name, const char *file,
                int line)
{
    if (!(fabs(value - wanted) <= limit))
        check_fail(file, line, "%s is %.9g, not within %g of %.9g", name, value, limit, wanted);
}

void *scratch(size_t n_bytes)
{
    block *made = calloc(1, sizeof *made + n_bytes);
    CHECK(made);
    made->next = blocks;
    blocks = made;
    return made->bytes;
}

void scratch_release(void)
{
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
}

char *scratch_text(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t size = vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = scratch(size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

double rng_logarithmic(rng_state *rng, double low, double high)
{
    return exp(rng_uniform(rng, log(low), log(high)));
}

int rng_pick(rng_state *rng, int count)
{
    return (int)rng_uniform(rng, 0, count);
}

float *rng_floats(rng_state *rng, size_t count, double magnitude)
{
    float *values = scratch(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)rng_uniform(rng, -magnitude, magnitude);
    return values;
}

int count_draws(void)
{
    const char *asked = getenv("BEAMCAM_TEST_DRAWS");
    return asked ? (int)strtol(asked, NULL, 10) : 21;
}
