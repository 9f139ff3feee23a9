"""What each release gave scripts stays. tests/released is never edited."""

import inspect
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import beamcam
from rooms import Room, record, ring, speak, toward

ROOT = Path(__file__).parents[2]
RELEASES = sorted(ROOT.glob("tests/released/[0-9]*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def list_fields(value, prefix=""):
    """Each with its JSON type, such as peaks.x_m:number."""
    if isinstance(value, dict):
        return {f for key, inner in value.items() for f in list_fields(inner, f"{prefix}.{key}")}
    if isinstance(value, list):
        return {f"{prefix[1:]}:array"}.union(*(list_fields(inner, prefix) for inner in value))
    kinds = {str: "string", bool: "boolean", int: "number", float: "number"}
    return set() if value is None else {f"{prefix[1:]}:{kinds[type(value)]}"}


def read_fields(text):
    """Of JSON lines; or the columns of CSV."""
    if text[0] in "{[":
        return set().union(*(list_fields(json.loads(line)) for line in text.splitlines()))
    return {f"{i}:{name}" for i, name in enumerate(text.splitlines()[0].split(","))}


def list_parameters(thing):
    """With their places, where they can be given by place."""
    parameters = enumerate(inspect.signature(thing).parameters.values())
    return [
        {p.KEYWORD_ONLY: p.name, p.VAR_KEYWORD: "**"}.get(p.kind, f"{i}:{p.name}")
        for i, p in parameters
    ]


def store_inputs(release):
    shutil.copytree(release / "stored", ".", dirs_exist_ok=True)
    rng, room = np.random.default_rng(1), Room(ring(6, 0.05))
    voice = speak(rng, room.rate_hz, 5, [(3, 3.8)])
    np.save("talk.npy", record(rng, room.hear(voice, 1.5 * toward(20, 10))))
    np.savetxt("ring.csv", room.mics_m, delimiter=",")


@each_release
def test_each_output_keeps_its_fields(release, program):
    store_inputs(release)
    for line, fields in json.loads((release / "outputs.json").read_text()).items():
        assert set(fields.split()) <= read_fields(program(line)), line


def make_examples():
    """By the name of their class. Some attributes exist only on an instance."""
    talk = {"array": "ring.csv", "rate": 16000, "size": (80, 60)}
    examples = [
        beamcam.map("take.wav", size=(80, 60)),
        beamcam.spectrum("take.wav", at=(0.4, 0.3), size=(80, 60)),
        beamcam.listen("take.wav", at=(0.4, 0.3)),
        beamcam.check("take.wav"),
        beamcam.Imager(**talk),
        *beamcam.watch("talk.npy", **talk),
    ]
    return {type(example).__name__: example for example in examples}


@each_release
def test_python_keeps_its_names(release):
    store_inputs(release)
    holders = {"": beamcam, **vars(beamcam), **make_examples()}
    for line in (release / "python.txt").read_text().splitlines():
        path, *parameters = line.split()
        owner, _, name = path.rpartition(".")
        thing = getattr(holders[owner], name)
        assert not parameters or set(parameters) <= set(list_parameters(thing)), path


@each_release
def test_each_notice_keeps_its_code(release):
    codes = re.findall(r'"(.*)"', (ROOT / "src/common/notice_codes.h").read_text())
    assert set((release / "notices.txt").read_text().split()) <= set(codes)


@each_release
def test_stored_files_give_what_they_gave(release, program):
    store_inputs(release)
    for line, then in json.loads((release / "peaks.json").read_text()).items():
        now = json.loads(program(line))["peaks"][0]
        assert {key: now[key] for key in then} == pytest.approx(then, abs=0.03), line
    program("report picture.png -o report.pdf")
    assert b"the left fan" in subprocess.check_output(["pdftotext", "report.pdf", "-"])
