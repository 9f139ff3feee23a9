/* Where the three back ends are found. */
#ifndef BEAMCAM_BACKENDS_H
#define BEAMCAM_BACKENDS_H

#include "kernels/backend.h"

extern const backend backend_reference;
extern const backend backend_cpu;

/* Whether this machine has NVIDIA's driver. */
bool backend_cuda_has_driver(void);

/* Loads the plug-in that lies beside this library, and keeps it loaded. Returns NULL, with the
 * reason in `why` (BACKEND_TEXT_SIZE), where that cannot be done. */
const backend *backend_cuda_load(char *why);

/* Of the vectors that the cpu back end would use. */
int backend_cpu_count_lanes(void);

#endif
