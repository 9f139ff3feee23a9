/* The table that the plug-in exports. C++14 has no designated initialisers. */
#include "kernels/cuda/cuda.cuh"

static constexpr method_ops list_methods()
{
    method_ops ops = {};
    ops.weigh = cuda_weigh;
    ops.eigen_create = cuda_eigen_create;
    ops.eigen_destroy = cuda_eigen_destroy;
    ops.decompose = cuda_decompose;
    ops.compose = cuda_compose;
    ops.invert = cuda_invert;
    ops.mend = cuda_mend;
    ops.least = cuda_least;
    ops.add_layers = cuda_add_layers;
    ops.transfer = cuda_transfer;
    ops.steer_each = cuda_steer_each;
    ops.find_peak = cuda_find_peak;
    ops.clean = cuda_clean;
    ops.sweep = cuda_sweep;
    ops.refer_layers = cuda_refer_layers;
    ops.refer_finds = cuda_refer_finds;
    ops.scatter = cuda_scatter;
    return ops;
}

static const method_ops methods = list_methods();

static constexpr backend list_operations()
{
    backend ops = {};
    ops.name = "cuda";
    ops.open = cuda_open;
    ops.close = cuda_close;
    ops.wait = cuda_wait;
    ops.clear_error = cuda_clear_error;
    ops.alloc = cuda_alloc_buffer;
    ops.free = cuda_free_buffer;
    ops.upload = cuda_upload;
    ops.download = cuda_download;
    ops.alloc_shared = cuda_alloc_shared;
    ops.free_shared = cuda_free_shared;
    ops.write_shared = cuda_write_shared;
    ops.run = cuda_run;
    ops.free_graph = cuda_free_graph;
    ops.stft_create = cuda_stft_create;
    ops.stft_destroy = cuda_stft_destroy;
    ops.stft = cuda_stft;
    ops.accumulate = cuda_accumulate;
    ops.steer_create = cuda_steer_create;
    ops.steer_destroy = cuda_steer_destroy;
    ops.steer_matrices = cuda_steer_matrices;
    ops.steer_vectors = cuda_steer_vectors;
    ops.lookup_create = cuda_lookup_create;
    ops.lookup_destroy = cuda_lookup_destroy;
    ops.steer_lookup = cuda_steer_lookup;
    ops.multiply = cuda_multiply;
    ops.finish = cuda_finish;
    ops.survey = cuda_survey;
    ops.publish = cuda_publish;
    ops.colour = cuda_colour;
    ops.methods = &methods;
    return ops;
}

/* BACKEND_PLUGIN_SYMBOL */
extern "C" __attribute__((visibility("default"))) const backend bc_cuda_backend_7 =
    list_operations();
