"""Python's results are the program's."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import beamcam

RIG = "--array uma16 --band 4000:6000 --size 80x60 --gain 1"
METHODS = next(row.form for row in beamcam.settings("map") if row.keyword == "method").split("|")


def read_floats(path):
    content = Path(path).read_bytes()
    return np.frombuffer(content, "<f4", offset=content.index(b"data") + 8)


def assert_same_peaks(peaks, printed):
    assert len(peaks) == len(printed) > 0
    for peak, fields in zip(peaks, printed):
        assert {name: getattr(peak, name) for name in fields} == pytest.approx(fields, abs=6e-4)


@pytest.mark.parametrize("method", METHODS)
def test_each_method(method, take, sound, rig, program):
    printed = json.loads(program(f"map {take} {RIG} --method {method} -o a.npy --json"))
    for source in (take, sound):
        m = beamcam.map(source, method=method, **rig)
        assert m.power.dtype == np.float32
        np.testing.assert_array_equal(m.power, np.load("a.npy"))
        assert_same_peaks(m.peaks, printed["peaks"])
        assert m.unit == printed["unit"]
        assert [n.code for n in m.notices] == [n["code"] for n in printed["notices"]]


def test_levels_and_axes_are_those_of_the_csv(take, rig, program):
    program(f"map {take} {RIG} -o a.csv")
    x_m, y_m, _, level_db = np.genfromtxt("a.csv", delimiter=",", filling_values=-np.inf)[1:].T
    m = beamcam.map(take, **rig)
    np.testing.assert_allclose(m.level_db.ravel(), level_db, atol=6e-4)
    np.testing.assert_allclose(m.across, x_m[:80], atol=1e-6)
    np.testing.assert_allclose(m.up, y_m[::80], atol=1e-6)
    assert (m.peaks[0].x_m, m.peaks[0].y_m) == pytest.approx((0.5, 0.2), abs=0.03)


@pytest.mark.parametrize("extension", [".png", ".pdf", ".npy", ".csv"])
def test_files(extension, take, rig, program):
    program(f"map {take} {RIG} --title fan --contours 3 --region 0:1,0:0.5 -o a{extension}")
    m = beamcam.map(take, title="fan", contours=3, region=((0, 1), (0, 0.5)), **rig)
    m.save(Path("b" + extension))
    wanted = Path("a" + extension).read_bytes()
    assert Path("b" + extension).read_bytes() == m.to_bytes(extension) == wanted


def test_bands_and_regions(take, rig, program):
    line = f"map {take} {RIG} --bands third --region fan=0:1,0:0.5 -o a.npy --json"
    printed = json.loads(program(line))
    m = beamcam.map(take, bands="third", region={"fan": (0, 1, 0, 0.5)}, **rig)
    np.testing.assert_array_equal(m.power, np.load("a.npy"))
    assert m.level_db.shape == m.power.shape == (2, 60, 80)
    assert [band.frequency_hz for band in m.bands] == printed["frequencies_hz"]
    assert_same_peaks(m.bands[1].peaks, printed["bands"][1]["peaks"])
    assert m.bands[1].level_db.max() == pytest.approx(m.bands[1].peaks[0].level_db, abs=1e-4)
    assert m.regions == [("fan", pytest.approx(printed["regions"][0]["level_db"], abs=6e-4))]


def test_matrices(take, rig, program):
    frequencies_hz = beamcam.map(take, save_csm="csm.npy", **rig).frequencies_hz
    program(f"map csm.npy {RIG} --frequencies {frequencies_hz[0]}:{frequencies_hz[-1]} -o a.npy")
    csm = np.load("csm.npy")
    for given in (csm, np.asfortranarray(csm), csm.astype(">c16"), csm.astype(np.clongdouble)):
        m = beamcam.map(csm=given, frequencies=frequencies_hz, **rig)
        np.testing.assert_array_equal(m.power, np.load("a.npy"))


def test_spectrum(take, rig, program):
    printed = program(f"spectrum {take} {RIG} --region fan=0:1,0:0.5 --at -0.6,-0.3 --at 0,0")
    heading, *rows = csv.reader(printed.splitlines())
    columns = np.array([[float(cell or "-inf") for cell in row] for row in rows]).T
    s = beamcam.spectrum(take, region={"fan": (0, 1, 0, 0.5)}, at=[(-0.6, -0.3), (0, 0)], **rig)
    assert s.names == heading[1:]
    np.testing.assert_allclose(s.frequencies_hz, columns[0])
    np.testing.assert_allclose(s.levels_db, columns[1:], atol=0.006)
    np.testing.assert_array_equal(s["fan"], s.levels_db[0])
    assert s.to_bytes(".csv").decode() == printed


def test_check(program):
    beamcam.simulate(array="uma16", source=(0.6, 0.3, 1), noise=30, output="one.wav")
    assert beamcam.check("one.wav", array="uma16", aim=(0.6, 0.3, 1))
    printed = json.loads(program("check one.wav --array uma16 --invert 3 --json", status=3))
    found = beamcam.check("one.wav", array="uma16", invert=3)
    assert not found and found.judged == printed["judged"]
    assert [(f.code, f.text, list(f.channels), f.remedy) for f in found.faults] == [
        (f["kind"], f["message"], f["channels"], f["remedy"]) for f in printed["faults"]
    ]
    assert found.faults[0].channels == (3,)
    assert [n.code for n in found.notices] == [n["code"] for n in printed["notices"]]


def test_track(take, rig, program):
    lines = [json.loads(line) for line in program(f"track {take} {RIG} --fps 20").splitlines()]
    frames = list(beamcam.track(take, fps=20, **rig))
    assert len(frames) == len(lines) == 10
    for frame, line in zip(frames, lines):
        assert frame.time_s == pytest.approx(line["time_s"], abs=1e-6)
        assert_same_peaks(frame.peaks, line["peaks"])


def test_a_frame_never_gives_another_frames_map(sound, rig):
    frames = beamcam.track(sound, **rig)
    first = next(frames)
    top, power = first.peaks[0], first.power
    second, third = next(frames), next(frames)
    assert first.level_db[top.row, top.col] == pytest.approx(top.level_db, abs=1e-4)
    assert not np.array_equal(power, third.power)
    with pytest.raises(beamcam.Error, match="newest frame"):
        second.power  # noqa: B018


def test_listen_and_simulate(take, sound, program):
    program(f"listen {take} --array uma16 --at 0.5,0.2 -o a.wav")
    heard = beamcam.listen(sound, array="uma16", at=(0.5, 0.2))
    np.testing.assert_array_equal(heard, read_floats("a.wav"))
    assert heard.rate_hz == 48000 and type(heard[::2]) is type(2 * heard) is np.ndarray
    program("simulate --array ring:5:0.1 --source 0,1,2,tone=900 --rate 16k --seed 3 -o b.wav")
    made = beamcam.simulate(array="ring:5:0.1", source=(0, 1, 2, "tone=900"), rate=16000, seed=3)
    np.testing.assert_array_equal(made, read_floats("b.wav").reshape(-1, 5))
    assert made.rate_hz == 16000


def test_read_array(program):
    printed = json.loads(program("array uma8 --mirror --rotate 30 --json"))
    positions = beamcam.read_array("uma8", mirror=True, rotate=30)
    np.testing.assert_allclose(positions, printed["positions_m"], atol=1e-9)


def test_a_failure_has_the_programs_message(take, program):
    with pytest.raises(beamcam.Error) as raised:
        beamcam.map(take, array="ring:20:0.1")
    assert not isinstance(raised.value, ValueError)
    assert str(raised.value) in program(f"map {take} --array ring:20:0.1", status=1)
    with pytest.raises(ValueError) as raised:
        beamcam.map(take, array="uma16", method="best")
    assert isinstance(raised.value, beamcam.Error)
    assert str(raised.value) in program(f"map {take} --array uma16 --method best", status=2)


def test_notices_are_warnings_at_the_callers_line(sound, rig):
    broken = np.array(sound)
    broken[:, 4] = 0
    with pytest.warns(beamcam.NoticeWarning) as caught:
        m = beamcam.map(broken, rate=48000, **rig)
    assert [str(w.message) for w in caught] == [f"{n.code}: {n.text}" for n in m.notices]
    assert m.notices[0].channels == (5,) and caught[0].filename == __file__


def test_plots_and_notebooks(take, rig):
    import matplotlib.pyplot as plt

    m = beamcam.map(take, range=15, **rig)
    image = m.plot().images[0]
    assert image.get_clim() == pytest.approx((m.peaks[0].level_db - 15, m.peaks[0].level_db))
    left, right, bottom, top = image.get_extent()
    assert left < m.across[0] < 0 < m.across[-1] < right and bottom < m.up[-1] < 0 < m.up[0] < top
    assert m._repr_png_().startswith(b"\x89PNG") and "peak" in repr(m)
    sparse = beamcam.map(take, method="damas", **rig)
    assert sparse.plot().images[0].get_clim()[1] == pytest.approx(sparse.peaks[0].level_db)
    scan = beamcam.map(take, **{**rig, "size": (80, 1)}, plane=(-1, 1, 0.2, 0.2, 2))
    assert scan.plot().lines[0].get_ydata().max() == scan.level_db.max()
    s = beamcam.spectrum(take, at={"_$fan$": (0.5, 0.2)}, **rig)
    ax = s.plot()
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), s.levels_db[0])
    assert ax.get_legend().get_texts()[0].get_text() == "_$fan$"
    plt.close("all")
