/* libFuzzer's way in. BEAMCAM_FUZZ names the target. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("BEAMCAM_FUZZ");
    const fuzz_target *target = fuzz_targets;
    while (name && target->name && strcmp(target->name, name) != 0)
        target++;
    if (!target->name)
        abort();
    /* An option file may name any other, and the machine's own are none of the fuzzer's business.
     */
    if (strcmp(target->name, "options") != 0 || !memchr(bytes, '@', size))
        fuzz_try(target, bytes, size);
    return 0;
}
