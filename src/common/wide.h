/* Marks a hot loop's function, which is then compiled for AVX2 as well, and chosen when the program
 * is loaded. ThreadSanitizer is not ready by then. */
#ifndef BEAMCAM_WIDE_H
#define BEAMCAM_WIDE_H

#if defined __x86_64__ && !defined __clang__ && !defined __SANITIZE_THREAD__
#define WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_VECTORS
#endif

#endif
