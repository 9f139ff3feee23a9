/* What a file in the array community's benchmark format ("Array Methods HDF5 File Definitions")
 * says about its sound or its matrices. */
#ifndef BEAMCAM_BENCHMARK_H
#define BEAMCAM_BENCHMARK_H

#include "src/io/data/datafile.h"
#include "src/io/data/hdf5_items.h"

#define BENCHMARK_SOUND "MicrophoneData/microphoneDataPa"
#define BENCHMARK_REAL "CsmData/csmReal"
#define BENCHMARK_IMAGINARY "CsmData/csmImaginary"
#define BENCHMARK_POSITIONS "MetaData/ArrayAttributes/microphonePositionsM"

/* What the facts point to. */
typedef struct {
    measurement measured;
    double frequencies_hz[BC_MAX_BINS];
} benchmark;

#if HAS_HDF5
/* The facts come with the type and the shape of what the file has of that kind. */
bool benchmark_describe(hid_t file, data_kind kind, benchmark *kept, data_facts *facts,
                        bc_error *error);
#endif

#endif
