/* Every parser of ours, behind one call, for libFuzzer and for the seeded tests. A target aborts
 * unless its input gives a result within the stated limits, or an error with a message.
 * Its samples are the files in tests/fuzz/samples whose names begin with its own. */
#ifndef BEAMCAM_TESTS_FUZZ_TARGETS_H
#define BEAMCAM_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    bool (*read)(const char *path); /* returns whether the file was taken */
} fuzz_target;

/* Ends with one that has no name. */
extern const fuzz_target fuzz_targets[];

bool fuzz_try(const fuzz_target *target, const void *bytes, size_t size);

#endif
