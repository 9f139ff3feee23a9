/* Stands in for the CUDA plug-in: the cpu back end, with shared memory that counts as uncached, and
 * with the fault that STANDIN_FAULT names. */
#include "kernels/backends.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* BACKEND_PLUGIN_SYMBOL */
__attribute__((visibility("default"))) backend bc_cuda_backend_7;

static bool has_fault(const char *name)
{
    const char *fault = getenv("STANDIN_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static device *open_device(const device_spec *spec, device_facts *facts, char *why)
{
    if (has_fault("open")) {
        snprintf(why, BACKEND_TEXT_SIZE, "the stand-in will not start");
        return NULL;
    }
    device *dev = backend_cpu.open(spec, facts, why);
    const char *wish = getenv("BEAMCAM_ACT_AS_NANO");
    snprintf(facts->name, sizeof facts->name, "stand-in, nano=%s", wish ? wish : "unset");
    facts->has_uncached_sharing = true;
    return dev;
}

/* An error of a thousandth in frequency leaves a map that looks right. */
static void steer_wrongly(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out)
{
    bins.turns_per_m = 1.001 * bin_run_turns_per_m(bins, 46.875 / 343);
    backend_cpu.steer_matrices(plan, matrices, bins, out);
}

__attribute__((constructor)) static void fill_table(void)
{
    bc_cuda_backend_7 = backend_cpu;
    bc_cuda_backend_7.name = "cuda";
    bc_cuda_backend_7.open = open_device;
    if (has_fault("steer"))
        bc_cuda_backend_7.steer_matrices = steer_wrongly;
}
