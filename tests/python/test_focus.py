"""Volumes, lists of points, travel times and the shapes of regions, from numbers."""

import pickle

import numpy as np
import pytest

import beamcam

BOX = (-1, 1, -0.6, 0.6, 1.5, 2.5)


@pytest.fixture
def band(rig):
    return {key: value for key, value in rig.items() if key != "size"}


def test_a_volume_and_its_points_give_one_map(take, band, program):
    m = beamcam.map(take, volume=BOX, size=(21, 13, 3), steering="location", **band)
    assert m.power.shape == (3, 13, 21)
    np.testing.assert_allclose(m.positions_m[0, 0, 0], (-1, 0.6, 1.5))
    top = m.peaks[0]
    np.testing.assert_allclose(m.positions_m[top.slice, top.row, top.col][2], top.z_m)
    program(
        f"map {take} --array uma16 --band 4000:6000 --gain 1 --volume -1:1,-0.6:0.6,1.5:2.5 "
        "--size 21x13x3 --steering location -o a.npy"
    )
    np.testing.assert_array_equal(m.power, np.load("a.npy"))
    points = m.positions_m.reshape(-1, 3)
    for given in (points, points.T, points.astype(np.float32).tolist()):
        listed = pickle.loads(
            pickle.dumps(beamcam.map(take, points=given, steering="location", **band))
        )
        np.testing.assert_allclose(listed.power, m.power.ravel(), atol=1e-4 * m.power.max())
        np.testing.assert_allclose(listed.positions_m, points, atol=1e-6)
        assert listed.peaks[0].index == np.argmax(m.power)
    assert m.plot().images
    assert listed.plot().collections


def test_bands_and_frames_keep_the_shape(take, sound, band):
    points = np.random.default_rng(1).uniform((-1, -1, 2), (1, 1, 2), (300, 3))
    m = beamcam.map(take, points=points, bands="third", **band)
    assert m.power.shape == (len(m.bands), 300)
    np.testing.assert_array_equal(m.bands[0].positions_m, points)
    with beamcam.Imager(rate=48000, volume=BOX, size=(9, 7, 2), steering="level", **band) as imager:
        imager.push(sound)
        assert imager.update().power.shape == (2, 7, 9)


def test_straight_travel_times_change_nothing(take, rig):
    m = beamcam.map(take, corners=[(-1, 1, 2), (1, 1, 3), (-1, -1, 2)], **rig)
    paths_m = np.linalg.norm(m.positions_m[..., None, :] - beamcam.read_array("uma16"), axis=-1)
    for times_s in (paths_m / 343, paths_m.reshape(-1, 16) / 343):
        timed = beamcam.map(take, corners="-1,1,2:1,1,3:-1,-1,2", travel_times=times_s, **rig)
        np.testing.assert_allclose(timed.power, m.power, atol=1e-4 * m.power.max())
    with pytest.raises(beamcam.Error, match=r"\(4800, 16\)"):
        beamcam.map(take, travel_times=np.zeros((4800, 15)), **rig)
    with pytest.raises(ValueError, match="nan"):
        beamcam.map(take, points=[(0, 0, 1), (0, np.nan, 1)], array="uma16")


def test_shapes_from_numbers(take, rig):
    corners = [(0.2, 0), (0.8, 0), (0.5, 0.6)]
    texts = {"a": "circle:0.5,0.2,0.3", "b": "poly:0.2,0:0.8,0:0.5,0.6"}
    wanted = beamcam.spectrum(take, region=texts, microphones=True, **rig)
    assert wanted.names == ["a", "b", "microphones"]
    named = {"a": ("circle", 0.5, 0.2, 0.3), "b": ("poly", corners)}
    for region in (named, list(named.values())):
        got = beamcam.spectrum(take, region=region, **rig)
        np.testing.assert_array_equal(got.levels_db, wanted.levels_db[:2])
    one = beamcam.spectrum(take, region=("poly", np.array(corners)), **rig)
    np.testing.assert_array_equal(one.levels_db[0], wanted["b"])
