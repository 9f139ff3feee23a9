/* Loads the CUDA back end, so that one program starts with or without a driver and cuFFT. */
#include "kernels/backends.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DRIVER "libcuda.so.1"
static const char plugin_name[] = "libbeamcam-cuda.so";

/* A driver that is there but lacks a library of its own, as in a container, is no absent one. The
 * loader's message begins with the name of what it could not find. */
bool backend_cuda_has_driver(void)
{
    return dlopen(DRIVER, RTLD_LAZY) || strncmp(dlerror(), DRIVER ":", sizeof DRIVER) != 0;
}

/* CUDA's state does not survive a fork. It belongs to the process, and so does this. */
static _Atomic pid_t loader;

const backend *backend_cuda_load(char *why)
{
    if (loader != 0 && loader != getpid()) {
        snprintf(why, BACKEND_TEXT_SIZE,
                 "this process was forked after its parent had used the GPU, which CUDA does not "
                 "allow; fork before the first imager, or start a new program (in Python, "
                 "multiprocessing's spawn)");
        return NULL;
    }
    /* Asked first because loading cuFFT only to find no GPU would slow every start. */
    if (!backend_cuda_has_driver()) {
        snprintf(why, BACKEND_TEXT_SIZE, "no NVIDIA driver is installed");
        return NULL;
    }
    if (!dlopen(DRIVER, RTLD_LAZY)) {
        snprintf(why, BACKEND_TEXT_SIZE, "NVIDIA's driver does not load: %s", dlerror());
        return NULL;
    }
    /* The loader's own record of the folder is absolute, so it survives a change of directory. */
    Dl_info symbol;
    void *self;
    char folder[PATH_MAX] = ".", path[PATH_MAX + sizeof plugin_name];
    if (dladdr1(plugin_name, &symbol, &self, RTLD_DL_LINKMAP))
        dlinfo(self, RTLD_DI_ORIGIN, folder);
    snprintf(path, sizeof path, "%s/%s", folder, plugin_name);
    if (access(path, F_OK) != 0) {
        snprintf(why, BACKEND_TEXT_SIZE, "%.180s is missing: build with nvcc on the PATH", path);
        return NULL;
    }
    void *plugin = dlopen(path, RTLD_NOW);
    const backend *table = plugin ? dlsym(plugin, BACKEND_PLUGIN_SYMBOL) : NULL;
    if (!table)
        snprintf(why, BACKEND_TEXT_SIZE, "%s", dlerror());
    else
        loader = getpid();
    return table;
}
