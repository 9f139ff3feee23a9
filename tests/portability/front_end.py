"""Compiles the device code of each CUDA file with NVRTC 10.2, that release's own front end.

NVRTC takes no host code, so the host's functions are cut out; clang-format's layout shows where one
ends. The kernels to ask for, templates too, are read from the PTX of a later nvcc.

usage: front_end.py PTX_FOLDER SOURCE...
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

# NVRTC 10.2 has no compute_53 or compute_62; these are their desktop twins.
ARCHITECTURES = ("compute_52", "compute_61")

# What the code takes from headers, which the package of 10.2 does not hold.
PRELUDE = """
typedef int int32_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef int cufftHandle;
struct half { unsigned short bits; };
struct __half2_raw { unsigned short x, y; };
__device__ half __float2half(float);
__device__ __half2_raw __floats2half2_rn(float, float);
#define INT_MAX 0x7fffffff
#define INFINITY __int_as_float(0x7f800000)
#define M_PI 3.14159265358979323846
"""

FUNCTION = re.compile(r"^\w[^;{}#]*\)\n\{\n.*?^\}\n", re.MULTILINE | re.DOTALL)


def keep_device_code(match: re.Match[str]) -> str:
    head = match[0][: match[0].index("\n{")]
    is_kept = re.search("__device__|__global__|(SHARED|CONSTANT)_FUNCTION", head)
    return match[0] if is_kept else "\n" * match[0].count("\n")


def expand(path: Path, seen: set[Path]) -> str:
    """The file's device code, after that of the project's headers which it includes."""
    if path in seen:
        return ""
    seen.add(path)
    text = path.read_text()
    headers = [expand(Path(name), seen) for name in re.findall(r'#include "(.*)"', text)]
    text = FUNCTION.sub(keep_device_code, re.sub(r"#include .*", "", text))
    return "".join(headers) + f'#line 1 "{path}"\n{text}'


def list_kernels(ptx: Path) -> list[str]:
    symbols = "\n".join(re.findall(r"\.entry (\w+)", ptx.read_text()))
    names = subprocess.run(["c++filt", "-p"], input=symbols, text=True, capture_output=True)
    return names.stdout.splitlines()


def compile_kernels(nvrtc: ctypes.CDLL, source: str, kernels: list[str], architecture: str) -> None:
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), None, 0, None, None)
    for kernel in kernels:
        nvrtc.nvrtcAddNameExpression(program, kernel.encode())
    # The declarations of host functions are still there, and pass as device functions.
    options = (ctypes.c_char_p * 3)(
        b"--std=c++14", b"-default-device", f"-arch={architecture}".encode()
    )
    if nvrtc.nvrtcCompileProgram(program, len(options), options) != 0:
        nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
        log = ctypes.create_string_buffer(size.value)
        nvrtc.nvrtcGetProgramLog(program, log)
        sys.exit(log.value.decode())
    nvrtc.nvrtcGetPTXSize(program, ctypes.byref(size))
    ptx = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetPTX(program, ptx)
    if ptx.value.count(b".entry ") != len(kernels):
        sys.exit(f"the PTX does not hold just {kernels}")


def main(ptx_folder: Path, sources: list[Path]) -> None:
    nvrtc = ctypes.CDLL("libnvrtc.so.10.2")
    n_kernels = 0
    for source in sources:
        kernels = list_kernels(ptx_folder / f"{source.stem}.compute_53.ptx")
        for architecture in ARCHITECTURES if kernels else ():
            compile_kernels(nvrtc, PRELUDE + expand(source, set()), kernels, architecture)
        n_kernels += len(kernels)
    print(f"NVRTC 10.2 compiles {n_kernels} kernels for {' and '.join(ARCHITECTURES)}")
    sys.exit(n_kernels == 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
