"""Puts the libraries that the toolkit loads into an unpacked wheel, with their licences.

auditwheel would leave out X11, which cairo links and a server may lack. The licences come from the
Debian packages that hold the libraries.

usage: wheel_libraries.py UNPACKED_WHEEL FONT [NVCC]
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# Every system has these, and a process must not hold two of them.
SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|beamcam)\.so")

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


def list_libraries(toolkit: Path) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", toolkit], text=True)
    found = re.findall(r"(\S+) => (/.+) \(0x", listing)
    return {name: Path(path) for name, path in found if not SYSTEM.match(name)}


def carry(package: Path, libraries: dict[str, Path]) -> None:
    """Under new names, so that they cannot be taken for another package's or the system's."""
    new_names = {name: name.replace("lib", "libbc-", 1) for name in libraries}
    renaming = [word for pair in new_names.items() for word in ("--replace-needed", *pair)]
    for name, path in libraries.items():
        shutil.copyfile(path, package / new_names[name])
        subprocess.run(
            ["patchelf", "--set-soname", new_names[name], package / new_names[name]], check=True
        )
    for path in package.glob("lib*.so.*"):
        subprocess.run(["patchelf", *renaming, path], check=True)
        subprocess.run(["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", path], check=True)


def main(wheel: Path, font: str, nvcc: str = "") -> None:
    package = wheel / "beamcam"
    subprocess.run(["strip", "--strip-unneeded", *package.glob("lib*")], check=True)
    libraries = list_libraries(package / "libbeamcam-toolkit.so.1")
    carry(package, libraries)
    folder = next(wheel.glob("*.dist-info")) / "licenses"
    files = [*libraries.values(), Path(font)]
    packages = sorted({find_package(path) for path in files})
    for name in packages:
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    if compiler := shutil.which(nvcc):
        for terms in Path(os.path.realpath(compiler)).parent.parent.glob("EULA.txt"):
            shutil.copy(terms, folder / "cuda-runtime")
    form = "${Package}: ${source:Package}=${source:Version}\n"
    sources = subprocess.check_output(["dpkg-query", "-W", "-f", form, *packages], text=True)
    (folder / "NOTICE").write_text(NOTICE + sources)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
