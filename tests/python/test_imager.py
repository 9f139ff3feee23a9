"""The moving map of pushed samples."""

import pickle

import numpy as np
import pytest

import beamcam


def test_frames_are_those_of_track(sound, rig):
    rig = {**rig, "backend": beamcam.Imager(rate=48000, **rig).update().backend}
    with beamcam.Imager(rate=48000, **rig) as imager:
        for first, frame in zip(range(0, 24000, 2400), beamcam.track(sound, fps=20, **rig)):
            imager.push(sound[first : first + 1000])
            imager.push(sound[:0])
            imager.push(np.asfortranarray(sound[first + 1000 : first + 2400], float))
            m = imager.update()
            np.testing.assert_array_equal(m.power, frame.power)
            assert (m.peaks, m.time_s) == (frame.peaks, pytest.approx(frame.time_s))
    assert len(m.peaks) == 2 and m.time_s > 0.45


def test_a_map_keeps_its_values_and_never_saves_another(sound, rig):
    with beamcam.Imager(rate=48000, **rig) as imager:
        assert not imager.update().power.any()
        imager.push(sound)
        first = imager.update()
        power, picture = first.power.copy(), first.to_bytes(".png")
        imager.push(sound[:, ::-1])
        assert first.to_bytes(".png") == picture
        last = imager.update()
        picture = last.to_bytes(".png")
    np.testing.assert_array_equal(first.power, power)
    with pytest.raises(beamcam.Error, match="newest frame"):
        first.save("first.png")
    assert first._repr_png_() is None and last._repr_png_() == picture


def test_a_map_that_is_not_kept_has_its_power_until_the_next(sound, rig):
    imager = beamcam.Imager(rate=48000, **rig)
    imager.push(sound)
    unread, read = imager.update(keep=False), imager.update(keep=False)
    power = read.power
    np.testing.assert_array_equal(imager.update().power, power)
    assert read.power is power and unread.peaks == read.peaks
    with pytest.raises(beamcam.Error, match="newest frame"):
        unread.plot()


def test_settings_change_whole_or_not_at_all(sound, rig):
    imager = beamcam.Imager(rate=48000, **rig)
    imager.push(sound)
    before = imager.update()
    with pytest.raises(beamcam.Error, match="--band"):
        imager.set(distance=1, band=(30000, 40000))
    with pytest.raises(ValueError, match="size cannot change"):
        imager.set(size=(10, 10))
    assert before.to_bytes(".json") and imager.update().distance_m == 2
    imager.set(distance=1, band=(3000, 4000))
    m = imager.update()
    assert (m.distance_m, m.band_hz) == (1, (3000, 4000))
    assert m.peaks[0].azimuth_deg == pytest.approx(before.peaks[0].azimuth_deg, abs=2)


def test_the_first_block_settles_the_channels(sound, rig):
    wide = np.hstack([np.zeros((len(sound), 2)), sound, np.zeros((len(sound), 3))])
    imager = beamcam.Imager(rate=48000, channels=range(3, 19), **rig)
    with pytest.raises(beamcam.Error, match="channel"):
        imager.push(sound)
    imager.push(wide)
    assert imager.update().peaks[0].x_m == pytest.approx(0.5, abs=0.03)
    with pytest.raises(ValueError, match="18 channels, and those before had 21"):
        imager.push(wide[:, :18])


def test_clipped_whole_numbers_are_noticed(sound, rig):
    imager = beamcam.Imager(rate=48000, **rig)
    imager.push(np.clip(sound * 1e6, -32768, 32767).astype(np.int16))
    with pytest.warns(beamcam.NoticeWarning) as caught:
        imager.update()
    assert any(str(warning.message).startswith("clipp") for warning in caught)


def test_refusals(sound, rig):
    with pytest.raises(ValueError, match="rate"):
        beamcam.Imager(**rig)
    with pytest.raises(ValueError, match="finite"):
        beamcam.Imager(rate=48000, array=[[0, 0, 0], [np.nan, 0, 0]])
    imager = beamcam.Imager(rate=48000, **rig)
    for block in (sound[0], sound.T, sound[:, :15], sound[:100].T, None):
        with pytest.raises(beamcam.Error):
            imager.push(block)
    with pytest.raises(beamcam.Error, match="each process"):
        pickle.dumps(imager)
    imager.close()
    imager.close()
    for use in (lambda: imager.push(sound), imager.update, lambda: imager.set(distance=1)):
        with pytest.raises(beamcam.Error, match="closed"):
            use()


def test_rigs_that_the_first_block_settles(sound, rig):
    wide = np.hstack([sound, np.zeros((len(sound), 2), np.float32)])
    imager = beamcam.Imager(rate=48000, channels="1-16", calibration=np.ones(18), **rig)
    imager.push(wide)
    assert imager.update().peaks[0].x_m == pytest.approx(0.5, abs=0.03)
    beamcam.Imager(rate=48000, array="respeaker4", exclude=[1]).push(sound[:, :4])


def test_files_are_read_once(sound, rig, tmp_path):
    np.savetxt("mics.txt", beamcam.read_array("uma16"))
    np.savetxt("factors.txt", np.ones(16))
    np.savetxt("model.txt", [(0, 0), (1, 0.5)])
    files = {"array": "mics.txt", "calibration": "factors.txt", "outline": "model.txt"}
    imager = beamcam.Imager(rate=48000, **{**rig, **files})
    for name in files.values():
        (tmp_path / name).unlink()
    imager.push((sound * 1e4).astype(np.int16))
    assert imager.update().peaks[0].x_m == pytest.approx(0.5, abs=0.03)
