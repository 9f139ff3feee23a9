"""Arrays and keywords in their natural forms, and what is refused."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import beamcam


def unaligned(samples):
    return np.frombuffer(b"\0" + samples.tobytes(), samples.dtype, offset=1).reshape(samples.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "backwards": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "gaps": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "unaligned": unaligned,
    "big end": lambda x: x.astype(">f4"),
    "float64": lambda x: x.astype(float),
    "longdouble": lambda x: x.astype(np.longdouble),
    "lists": lambda x: x.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout, sound, rig):
    wanted = beamcam.map(sound, **rig).power
    samples = LAYOUTS[layout](np.asarray(sound))
    np.testing.assert_array_equal(beamcam.map(samples, rate=48000, **rig).power, wanted)


@pytest.mark.parametrize(
    "dtype, zero, full_scale",
    [("i2", 0, 2**15), (">i2", 0, 2**15), ("i4", 0, 2**31), ("u1", 128, 128)]
    + [(dtype, 0, 1) for dtype in ("i1", "i8", "f2")]
    + [(dtype, 128, 1) for dtype in ("u2", "u4", "u8")],
)
def test_any_real_type(dtype, zero, full_scale, sound, rig):
    whole = np.round(100 * sound / abs(sound).max())
    wanted = beamcam.map(whole / full_scale, rate=48000, **rig).power
    is_unscaled = full_scale == 1 and dtype != "f2"
    with pytest.warns(UserWarning, match="full scale") if is_unscaled else nullcontext():
        power = beamcam.map((whole + zero).astype(dtype), rate=48000, **rig).power
    np.testing.assert_allclose(power, wanted, atol=1e-5 * wanted.max())


def test_positions(sound, rig):
    positions = beamcam.read_array("uma16")
    wanted = beamcam.map(sound, **rig).power
    for given in (positions, positions.T, positions.tolist(), positions[:, :2]):
        np.testing.assert_array_equal(beamcam.map(sound, **{**rig, "array": given}).power, wanted)
    np.testing.assert_allclose(beamcam.read_array(1000 * positions, unit="mm"), positions)
    three = [[0, 0, 0.1], [0.2, 0, 0], [0, 0.3, 0]]
    np.testing.assert_array_equal(beamcam.read_array(three), three)


@pytest.mark.parametrize(
    "natural, text",
    [
        ({"band": ("third", 5000)}, {"band": "third:5k"}),
        ({"band": np.array([3e3, 5e3])}, {"band": "3k:5k"}),
        ({"plane": ((-1, 1), (0, 0.5), 2)}, {"plane": "-1:1,0:0.5,2"}),
        ({"exclude": range(3, 6), "invert": np.int64(2)}, {"exclude": "3-5", "invert": "2"}),
        ({"exclude": [], "method": None, "mirror": np.True_}, {"mirror": "on"}),
        ({"flow": (1e-5, 0, np.float32(0.125))}, {"flow": "0.00001,0,0.125"}),
        ({"region": [(0, 1, 0, 1), "b=-1:0,-1:0"]}, {"region": ["0:1,0:1", "b=-1:0,-1:0"]}),
        ({"calibration": np.arange(16) / 16 + 1}, {"calibration": Path("factors.txt")}),
        ({"options": "rig.txt", "distance": 3}, {"method": "capon", "distance": "3"}),
    ],
)
def test_natural_values(natural, text, sound, rig):
    np.savetxt("factors.txt", np.arange(16) / 16 + 1)
    Path("rig.txt").write_text("--method capon\n--distance 1\n--fps 10\n")
    one, other = (beamcam.map(sound, **{**rig, **given}) for given in (natural, text))
    np.testing.assert_array_equal(one.power, other.power)
    assert one.regions == other.regions
    assert one.regions or not np.array_equal(one.power, beamcam.map(sound, **rig).power)


def test_an_outline_of_arrays(sound, rig):
    lines = [[(0, 0), (1, 0), (1, 0.5)], np.array([(-1, 0), (0, 0.5)])]
    Path("model.txt").write_text("0,0\n1,0\n1,0.5\n\n-1,0\n0,0.5\n")
    pictures = [
        beamcam.map(sound, outline=o, **rig).to_bytes(".png") for o in (lines, "model.txt", None)
    ]
    pixels = [png[png.index(b"IDAT") :] for png in pictures]
    assert pixels[0] == pixels[1] != pixels[2]


NAN_POSITIONS = np.where(np.arange(48).reshape(16, 3) == 7, np.nan, 0.1)


@pytest.mark.parametrize(
    "samples, keywords, words",
    [
        (np.zeros(4800), {}, r"shape \(4800,\)"),
        (np.zeros((16, 4800)), {}, "transposed"),
        (np.zeros((4800, 16, 2)), {}, r"shape \(4800, 16, 2\)"),
        (np.zeros((1,) * 5), {}, "shape"),
        (np.zeros((4800, 0)), {}, r"shape \(4800, 0\)"),
        (np.zeros((4800, 16), complex), {}, "complex128"),
        (3.0, {}, r"shape \(\)"),
        ([[1, 2], [3]], {}, "no array of numbers"),
        (object(), {}, "object"),
        (np.ma.masked_equal(np.zeros((4800, 16)), 0), {}, "masked"),
        (None, {}, "needs an input"),
        (np.zeros((4800, 16)), {"rate": None}, "rate=48000"),
        (np.zeros((4800, 16)), {"rate": float("nan")}, "--rate"),
        (np.zeros((4800, 16)), {"array": NAN_POSITIONS}, "microphone 3 has no finite number for y"),
        (np.zeros((4800, 16)), {"array": np.zeros((16, 4))}, r"shape \(16, 4\)"),
        (np.zeros((4800, 16)), {"array": np.zeros(3)}, r"shape \(3,\)"),
        (np.zeros((4800, 16)), {"array": np.zeros((2000, 3))}, "1024 microphones"),
        (np.zeros((4800, 16)), {"csm": np.zeros((1, 16, 16), complex)}, "one of them"),
        (np.zeros((4800, 16)), {"distanse": 1}, "did you mean distance"),
        (np.zeros((4800, 16)), {"sample_rate": 1}, "did you mean rate"),
        (np.zeros((4800, 16)), {"mirror": "x"}, "True or False"),
        (np.zeros((4800, 16)), {"fps": None}, "map has no keyword fps"),
        (np.zeros((4800, 16)), {"band": (1, 2, 3)}, "--band"),
        (np.zeros((4800, 16)), {"distance": True}, "--distance"),
        (np.zeros((4800, 16)), {"title": "a\0b"}, "null character"),
    ],
)
def test_refusals(samples, keywords, words):
    with pytest.raises(beamcam.SettingError, match=words):
        beamcam.map(samples, **{"array": "uma16", "rate": 48000, **keywords})


@pytest.mark.parametrize(
    "csm, words",
    [
        (np.zeros((2, 16, 16)), "complex64 or complex128"),
        (np.zeros((16, 16, 2), complex), "moveaxis"),
        (np.zeros((0, 16, 16), complex), "1 to 32768 frequencies"),
        (np.zeros((3, 16, 16), complex), "holds 3 matrices"),
        (np.full((2, 16, 16), np.nan, complex), "finite"),
        (np.zeros((), complex), "microphones, microphones"),
    ],
)
def test_wrong_matrices(csm, words):
    with pytest.raises(beamcam.Error, match=words):
        beamcam.map(csm=csm, frequencies=[4000, 5000], array="uma16")


def test_joined_files(sound, rig):
    np.save("left.npy", sound[:, :6])
    np.save("right.npy", sound[:, 6:])
    joined = beamcam.map(["left.npy", Path("right.npy")], rate=48000, **rig)
    np.testing.assert_array_equal(joined.power, beamcam.map(sound, **rig).power)
    assert joined.to_bytes(".png").startswith(b"\x89PNG")


def test_rates(sound, rig):
    with pytest.raises(beamcam.SettingError, match="made at 48000 Hz, and rate is 44100"):
        beamcam.map(sound, rate=44100, **rig)
    with pytest.raises(beamcam.SettingError, match="made at 48000 Hz, and rate is 16000"):
        beamcam.Imager(array="uma16", rate=16000).push(sound)
    Path("rig.txt").write_text("--rate 48000\n")
    assert beamcam.map(sound[:], options="rig.txt", **rig).peaks == beamcam.map(sound, **rig).peaks
    m = beamcam.map(np.asarray(sound), rate=51200 / 3, block=1024, **rig)
    np.testing.assert_allclose(np.diff(m.frequencies_hz), 51200 / 3 / 1024)


@pytest.mark.parametrize(
    "keywords, unused",
    [
        ({"gamma": 4}, "gamma"),
        ({"rate": 8000}, "rate"),
        ({"speed": 340, "temperature": 20}, "speed"),
        ({"distance": 1, "plane": (-1, 1, -1, 1, 2)}, "distance"),
    ],
)
def test_keywords_with_no_effect(keywords, unused, take, rig):
    with pytest.warns(beamcam.NoticeWarning, match=f"unused-option: --{unused} has no effect"):
        beamcam.map(take, **rig, **keywords)


def test_keywords_replace_the_lists_of_option_files(take, rig):
    Path("rig.txt").write_text("--region a=0:1,0:1\n")
    m = beamcam.map(take, options="rig.txt", region={"b": (-1, 0, -1, 0)}, **rig)
    assert [region.name for region in m.regions] == ["b"]


def test_a_transposed_first_block(sound):
    with pytest.raises(beamcam.SettingError, match="transposed"):
        beamcam.Imager(array="uma16", rate=48000).push(sound[:512].T)


@pytest.mark.parametrize(
    "positions, words",
    [
        ([[0, 0.1, 0.2], [0.1, 0, 0.3], [0, 0, 0]], "each column could be one"),
        ([[0, 0], [0.1, 0], [0, 0.1]], "x and y of three"),
        ([[1, 0.03, 0], [2, 0, 0.03], [3, -0.03, 0], [4, 0, -0.03]], "microphones' numbers"),
    ],
)
def test_ambiguous_positions(positions, words):
    np.save("mics.npy", np.array(positions))
    for array in (positions, "mics.npy"):
        with pytest.warns(beamcam.NoticeWarning, match=f"ambiguous-table.*{words}"):
            beamcam.read_array(array)
