"""Talkers from Python."""

import numpy as np
import pytest

import beamcam
from rooms import Room, record, ring, speak, toward

RIG = {"array": ring(6, 0.0465), "rate": 16000, "talkers": True}


@pytest.fixture(scope="module")
def talk():
    rng = np.random.default_rng(1)
    return record(rng, Room(RIG["array"]).hear(speak(rng, 16000, 2, [(0.4, 2)]), toward(120, 10)))


def test_the_frames_of_a_track_bring_the_voices(talk):
    frames = list(beamcam.track(talk, stream="all.raw", **RIG))
    voices = np.concatenate([frame.voices for frame in frames])
    assert np.array_equal(voices, np.fromfile("all.raw", "<f4").reshape(len(talk), 4))
    (talker,) = frames[-1].peaks
    assert (talker.id, talker.slot, talker.azimuth_deg) == (1, 0, pytest.approx(120, abs=4))
    assert talker.confidence > 0.5 and voices[16000:, 0].std() > 0.5 * talk[16000:, 0].std()
    with pytest.raises(beamcam.Error, match="makes no map"):
        _ = next(running := beamcam.track(talk, **RIG)).power
    running.close()


def test_an_imager_gives_the_same_however_the_sound_is_cut(talk):
    whole = np.concatenate([frame.voices for frame in beamcam.track(talk, **RIG)])
    pieces = []
    with beamcam.Imager(size=(72, 36), **RIG) as imager:
        for block in np.split(talk, [7, 300, 5000, 5001, 20000]):
            imager.push(block)
            pieces.append((frame := imager.update()).voices)
        frame.save("talkers.png")
    voices = np.concatenate(pieces)
    assert len(talk) - len(voices) <= 1024 and np.array_equal(voices, whole[: len(voices)])
    assert frame.peaks[0].id == 1 and frame.is_angular and frame.power.shape == (36, 72)
