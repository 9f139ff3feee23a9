"""Writes the package's cffi declarations from the two public headers.

usage: make_ffi.py OUTPUT.py
"""

import re
import subprocess
import sys
from pathlib import Path

import cffi

HEADERS = [Path(__file__).parent.parent / name for name in ("beamcam.h", "beamcam_toolkit.h")]


def main(output: str) -> None:
    text = re.sub(r"#include .*", "", "".join(path.read_text() for path in HEADERS))
    declarations = subprocess.check_output(
        ["cpp", "-P", "-D__attribute__(list)="], input=text, text=True
    )
    ffi = cffi.FFI()
    ffi.cdef(declarations)
    ffi.set_source("beamcam._ffi", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(sys.argv[1])
