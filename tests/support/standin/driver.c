/* Stands in for NVIDIA's driver, as libcuda.so.1, with the GPUs of an Orin and a Nano. */
#define EXPORTED __attribute__((visibility("default")))

EXPORTED int cuInit(unsigned flags);
EXPORTED int cuDeviceGet(int *gpu, int index);
EXPORTED int cuDeviceGetAttribute(int *value, int attribute, int gpu);

enum { SUCCESS = 0, INVALID_VALUE = 1, INVALID_DEVICE = 101, MAJOR = 75, MINOR = 76 };

int cuInit(unsigned flags)
{
    return flags == 0 ? SUCCESS : INVALID_VALUE;
}

int cuDeviceGet(int *gpu, int index)
{
    *gpu = index;
    return index < 2 ? SUCCESS : INVALID_DEVICE;
}

int cuDeviceGetAttribute(int *value, int attribute, int gpu)
{
    static const int capabilities[2][2] = {{8, 7}, {5, 3}};
    *value = capabilities[gpu][attribute == MINOR];
    return attribute == MAJOR || attribute == MINOR ? SUCCESS : INVALID_VALUE;
}
