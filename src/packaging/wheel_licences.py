"""Adds the licences of the libraries that auditwheel has put into an unpacked wheel.

They come from the Debian packages that hold those libraries.

usage: wheel_licences.py UNPACKED_WHEEL TOOLKIT_LIBRARY FONT [NVCC]
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

NOTICE = """\
beamcam's own source is under the MIT licence, which is in LICENSE.

This wheel links and carries FFTW, which is under the GNU General Public License, version 2 or
later. So the wheel as a whole falls under the GPL: whoever passes it on must pass on the source
too. `apt-get source NAME=VERSION` fetches that of each package below.

cuFFT and NVIDIA's driver are not in the wheel. Where it has libbeamcam-cuda.so, that holds NVIDIA's
CUDA runtime, under NVIDIA's own licence for the CUDA Toolkit.

Each package's licence is in the file of its name. Those refer to the texts in common-licenses.

"""


def find_package(path: Path) -> str:
    """dpkg knows a file by the path in its package, which may lack a /usr that links add."""
    real = str(path.resolve())
    for name in (real, real.removeprefix("/usr")):
        found = subprocess.run(["dpkg", "-S", name], capture_output=True, text=True)
        if found.returncode == 0:
            return found.stdout.split(":")[0]
    sys.exit(f"{path} is in no Debian package, so its licence is not known")


def list_originals(carried: Path, toolkit: str) -> list[Path]:
    """auditwheel puts a hash after the first part of each name."""
    listing = subprocess.check_output(["ldd", toolkit], text=True)
    loaded = {Path(path).resolve().name: Path(path) for path in re.findall(r"=> (/\S+)", listing)}
    return [
        loaded[re.sub(r"-[0-9a-f]{8}\.", ".", path.name, count=1)] for path in carried.iterdir()
    ]


def main(wheel: Path, toolkit: str, font: str, nvcc: str = "") -> None:
    folder = next(wheel.glob("*.dist-info")) / "licenses"
    files = [*list_originals(wheel / "beamcam.libs", toolkit), Path(font)]
    packages = sorted({find_package(path) for path in files})
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    if compiler := shutil.which(nvcc):
        for terms in Path(os.path.realpath(compiler)).parent.parent.glob("EULA.txt"):
            shutil.copy(terms, folder / "cuda-runtime")
    form = "${Package}: ${source:Package}=${source:Version}\n"
    sources = subprocess.check_output(["dpkg-query", "-W", "-f", form, *packages], text=True)
    (folder / "NOTICE").write_text(NOTICE + sources)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
