/* Seeded damage to the sample files: each parser takes the result within its limits, or refuses it
 * with a message. BEAMCAM_TEST_DRAWS scales the count. */
#include "tests/fuzz/targets.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#include <glob.h>

enum { MAX_BYTES = 4096, DAMAGES_A_DRAW = 10 };

static size_t damage(rng_state *rng, char *bytes, size_t size)
{
    static const char *const words[] = {",",
                                        ";",
                                        "\t",
                                        "\n",
                                        "\r",
                                        "\"",
                                        " ",
                                        "#",
                                        "-",
                                        "e",
                                        ":",
                                        "=",
                                        "(",
                                        ")",
                                        "0",
                                        "1e999",
                                        "nan",
                                        "9999999999",
                                        "\xFF\xFF\xFF\x7F"};
    const size_t at = rng_pick(rng, (int)size + 1),
                 length = rng_pick(rng, (int)fmin((double)(size - at), 24) + 1);
    const int kind = rng_pick(rng, 4);
    if (kind == 0 && at < size)
        bytes[at] = (char)rng_pick(rng, 256);
    if (kind == 1) {
        memmove(bytes + at, bytes + at + length, size - at - length);
        return size - length;
    }
    const char *word = words[rng_pick(rng, COUNT(words))];
    const size_t n_added = kind == 2 ? strlen(word) : kind == 3 ? length : 0;
    memmove(bytes + at + n_added, bytes + at, size - at);
    for (size_t i = 0; kind == 2 && i < n_added; i++)
        bytes[at + i] = word[i];
    return size + n_added;
}

static void damaged_files_are_taken_or_refused(void **state)
{
    const fuzz_target *target = *state;
    glob_t samples;
    CHECK(glob(scratch_text("%s/../tests/fuzz/samples/%s*", getenv("RECORDINGS"), target->name), 0,
               NULL, &samples) == 0);
    int counts[2] = {0};
    for (char **path = samples.gl_pathv; *path; path++) {
        size_t whole;
        const char *sample = read_bytes(*path, &whole);
        REQUIRE(fuzz_try(target, sample, whole), "%s is refused", *path);
        for (int draw = 0; draw < DAMAGES_A_DRAW * count_draws(); draw++) {
            rng_state rng = {draw + 1};
            char bytes[MAX_BYTES];
            size_t size = whole;
            memcpy(bytes, sample, whole);
            for (int n_damages = 1 + rng_pick(&rng, 3); n_damages > 0; n_damages--)
                size = damage(&rng, bytes, size);
            counts[fuzz_try(target, bytes, size)]++;
        }
    }
    globfree(&samples);
    print_message("%d were taken, and %d refused\n", counts[true], counts[false]);
    CHECK(counts[true] > 0 && counts[false] > 0);
}

int test_parsers(void)
{
    struct CMUnitTest tests[8];
    int count = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        tests[count++] = (struct CMUnitTest){target->name, damaged_files_are_taken_or_refused, NULL,
                                             NULL, (void *)target};
    return _cmocka_run_group_tests("parsers", tests, count, NULL, NULL);
}
