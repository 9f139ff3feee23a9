"""Builds the libraries with make, and puts them into the Python package.

BEAMCAM_BUILD names a build folder to use. The Makefile's other variables, such as NVCC and
CUDA_ARCH, are read from the environment too.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Libraries(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("beamcam has no editable install; `make python` builds it in build/python")
        build = os.environ.get("BEAMCAM_BUILD", "build")
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        settings = [f"BUILD={build}", f"FFI_PYTHON={sys.executable}"]
        subprocess.run(["make", "check-libraries", *settings], cwd=self.root, check=True)
        subprocess.run(["make", jobs, "python", *settings], cwd=self.root, check=True)
        package = Path(self.root, build, "python", "beamcam")
        for path in (package / "_ffi.py", *package.glob("*.so*")):
            build_data["force_include"][str(path)] = f"beamcam/{path.name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
