"""track --talkers, in rooms with made-up voices."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rooms import Room, hiss, record, ring, speak, square, toward

RATE = 16000
RING6, RING4, SQUARE16 = ring(6, 0.0465), ring(4, 0.032), square(4, 0.042)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(sound, mics, rate=RATE):
    np.save("mix.npy", sound)
    np.savetxt("mics.csv", mics, delimiter=",")
    return ["mix.npy", "--rate", str(rate), "--array", "mics.csv"]


def command(*words):
    return [os.environ["BEAMCAM_PROGRAM"], "track", *words, "--talkers"]


def run(*words):
    done = subprocess.run(command(*words), capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def track(sound, mics, *more, rate=RATE):
    return run(*store(sound, mics, rate), *more)[0]


def read_voice(path):
    data = Path(path).read_bytes()
    start = data.index(b"data") + 8
    assert int.from_bytes(data[start - 4 : start], "little") == len(data) - start
    return np.frombuffer(data, "<f4", offset=start)


def apart(one_deg, other_deg):
    return abs((one_deg - other_deg + 180) % 360 - 180)


def list_ids(lines):
    return sorted({peak["id"] for line in lines for peak in line["peaks"]})


def follow(lines, start_s, end_s, azimuth_deg, within_deg=8):
    """The one id of a talker who must be listed nearly all that time."""
    due = [line["peaks"] for line in lines if start_s + 0.4 <= line["time_s"] < end_s]
    ids = [
        p["id"] for peaks in due for p in peaks if apart(p["azimuth_deg"], azimuth_deg) < within_deg
    ]
    assert len(ids) > 0.9 * len(due) and len(set(ids)) == 1
    return ids[0]


def converse(rng, room, length_s, turns):
    """What the microphones hear of each (azimuth, spans)."""
    return [
        room.hear(speak(rng, room.rate_hz, length_s, spans), 1.5 * toward(azimuth_deg, 12))
        for azimuth_deg, spans in turns
    ]


@pytest.fixture(scope="module")
def pair():
    """Each speaks alone, and then both at once."""
    rng = np.random.default_rng(1)
    images = converse(rng, Room(RING6), 8, [(-130, [(0.5, 2), (4, 8)]), (40, [(2.2, 8)])])
    return record(rng, sum(images)), [0.02 * image[:, 0] for image in images]


def test_two_voices_come_apart_and_stay_in_step(pair):
    mix, images = pair
    lines, warnings = run(*store(mix, RING6), "--sounds", "voices", "--stream", "all.raw")
    assert list_ids(lines) == [1, 2] and not warnings
    assert (follow(lines, 0.5, 2, -130), follow(lines, 4, 8, -130)) == (1, 1)
    assert follow(lines, 2.2, 8, 40) == 2
    assert not any(line["peaks"] for line in lines if line["time_s"] < 0.5)
    stream, both = np.fromfile("all.raw", "<f4").reshape(-1, 4), slice(4 * RATE, None)
    for peak in lines[180]["peaks"]:
        voice, own, other = read_voice(f"voices/{peak['id']}.wav"), *images[:: 3 - 2 * peak["id"]]
        assert np.array_equal(voice, stream[:, peak["slot"]]) and len(voice) == len(mix)
        # Microphone 1 has as much error as voice. A shift by one sample would fail too.
        assert np.var(voice[both] - own[both]) < 0.35 * np.var(other[both])
        assert abs(np.corrcoef(voice[both], other[both])[0, 1]) < 0.15
        assert 0.5 < peak["confidence"] <= 1 and peak["elevation_deg"] > 0
        assert np.allclose(
            [peak[f"{axis}_m"] for axis in "xyz"],
            2 * toward(peak["azimuth_deg"], peak["elevation_deg"]),
            atol=1e-3,
        )
        assert abs(peak["col"] - (peak["azimuth_deg"] + 180) * 639 / 360) <= 1
    assert len(lines[180]["peaks"]) == 2 and not stream[:, 2:].any()
    assert track(mix, RING6) == lines


def test_a_talker_s_level_is_that_of_the_map():
    rng = np.random.default_rng(2)
    bursts = hiss(rng, 2 * RATE, RATE, 2000) * (np.arange(2 * RATE) % 4000 > 1500)
    words = store(record(rng, Room(SQUARE16, rt60_s=0.12).hear(bursts, 2 * toward(20))), SQUARE16)
    plain = subprocess.check_output([*command(*words)[:-1], "--band", "500:7k", "--size", "80x60"])
    lines = run(*words)[0], [json.loads(line) for line in plain.splitlines()]
    levels_db = [np.mean([line["peaks"][0]["level_db"] for line in one[40:]]) for one in lines]
    assert abs(levels_db[0] - levels_db[1]) < 1


@pytest.mark.parametrize("mics, first_deg", [(RING6, 130), (SQUARE16, -50)])
def test_a_walker_keeps_one_id(mics, first_deg):
    rng = np.random.default_rng(3)
    dry = speak(rng, RATE, 7, [(0.3, 2), (2.8, 4), (5.3, 7)])
    heard = Room(mics).hear_walk(dry, lambda s: 1.5 * toward(first_deg + 15 * s, 10))
    lines = track(record(rng, heard), mics)
    assert list_ids(lines) == [1]
    for line in lines:
        now_s = line["time_s"]
        assert line["peaks"] or now_s < 0.7 or 2 < now_s < 3.2 or 4 < now_s < 5.7
        assert all(apart(peak["azimuth_deg"], first_deg + 15 * now_s) < 8 for peak in line["peaks"])


def test_two_who_speak_at_once_leave_nobody_between_them_and_a_third_can_join():
    turns = [(-35, [(0.5, 40)]), (30, [(2, 40)]), (150, [(35, 40)])]
    rng = np.random.default_rng(12)
    lines = track(record(rng, sum(converse(rng, Room(RING6), 40, turns))), RING6)
    assert (follow(lines, 0.5, 35, -35, 12), follow(lines, 2, 35, 30, 12)) == (1, 2)
    assert follow(lines, 37, 40, 150) == 3 and list_ids(lines) == [1, 2, 3]


@pytest.mark.parametrize("mics, places_deg", [(RING4, (170, -60, -10)), (SQUARE16, (45, -45, 0))])
def test_three_in_turn_get_three_ids_beside_a_fan(mics, places_deg):
    rng, room = np.random.default_rng(4), Room(mics)
    turns = [(deg, [(1 + 2 * i, 2.6 + 2 * i)]) for i, deg in enumerate(places_deg)]
    fan = room.hear(0.15 * hiss(rng, 8 * RATE, RATE, 500), 1.2 * toward(75))[RATE:]
    lines = track(record(rng, sum(converse(rng, room, 7, turns)) + fan), mics)
    assert [follow(lines, *spans[0], deg) for deg, spans in turns] == list_ids(lines) == [1, 2, 3]


def test_a_walker_passes_a_silent_talker_and_both_keep_their_ids():
    rng, room = np.random.default_rng(9), Room(RING6)
    (still,) = converse(rng, room, 14, [(0, [(0.3, 4.5), (12.3, 14)])])
    dry = speak(rng, RATE, 7, [(0.3, 6.6)])
    still[5 * RATE : 12 * RATE] += room.hear_walk(dry, lambda s: 1.5 * toward(15 * s - 50, 10))
    lines = track(record(rng, still), RING6)
    assert list_ids([line for line in lines if 5.5 < line["time_s"] < 12]) == [2]
    assert follow(lines, 0.3, 4.5, 0) == follow(lines, 12.3, 14, 0) == 1


@pytest.mark.parametrize("elevation_deg", [50, 70])
def test_somebody_who_stands_over_a_floor_robot_has_no_twin(elevation_deg):
    rng, room = np.random.default_rng(10), Room(RING4, middle_m=(2.7, 0.3, 2.3))
    heard = room.hear(speak(rng, RATE, 4, [(0.4, 4)]), 1.4 * toward(40, elevation_deg))
    lines = track(record(rng, heard), RING4)
    assert [follow(lines, 0.4, 4, 40, within_deg=12)] == list_ids(lines)


def test_a_fan_and_silence_give_nobody():
    rng, room = np.random.default_rng(5), Room(RING4)
    hum = np.sin(2 * np.pi * 700 / RATE * np.arange(21 * RATE))
    fan = room.hear(hiss(rng, 21 * RATE, RATE, 3000) + hum, 1.2 * toward(75))[RATE:]
    late = np.pad(record(rng, fan[: 4 * RATE]), ((RATE + 100, 0), (0, 0)))
    for sound in record(rng, fan), late, record(rng, 0 * fan[: 3 * RATE]), 0 * late:
        lines = track(sound, RING4, "--sounds", "voices")
        assert len(lines) > 80 and list_ids(lines) == [] and not os.listdir("voices")


def test_talkers_outlast_a_minute_s_pause_and_a_fifth_takes_the_oldest_slot():
    rng, room = np.random.default_rng(6), Room(RING4)
    places_deg = [0, 70, 140, -150, 0, -70]
    turns = [converse(rng, room, 2, [(deg, [(0.3, 1.8)])])[0] for deg in places_deg]
    heard = np.concatenate([*turns[:4], np.zeros((60 * RATE, 4)), *turns[4:]])
    lines = track(record(rng, heard), RING4)
    starts_s = [0.3, 2.3, 4.3, 6.3, 68.3, 70.3]
    ids = [follow(lines, at_s, at_s + 1.5, deg) for at_s, deg in zip(starts_s, places_deg)]
    assert ids == [1, 2, 3, 4, 1, 5] and lines[-10]["peaks"][0]["slot"] == 1


@pytest.mark.parametrize("moment_s", [0.6, 2.37, 4.5])
def test_nothing_depends_on_what_comes_100_ms_later(pair, moment_s):
    mix, moment = pair[0][: 5 * RATE], round(moment_s * RATE)
    changed = mix.copy()
    changed[moment:] = 20 * mix[: len(mix) - moment, ::-1]
    changed[moment:, 0] = 0
    results = []
    for name, sound in ("one", mix), ("other", changed):
        lines = track(sound, RING6, "--sounds", name, "--stream", f"{name}.raw")
        stream, early = np.fromfile(f"{name}.raw", "<f4").reshape(-1, 4), moment - RATE // 10
        voices = {p.name: read_voice(p)[:early] for p in Path(name).iterdir()}
        sounding = {key: voice.tobytes() for key, voice in voices.items() if voice.any()}
        before = [line for line in lines if line["time_s"] < moment_s - 0.1]
        results.append((before, stream[:early].tobytes(), sounding, stream.tobytes()))
    assert results[0][:3] == results[1][:3] and results[0][3] != results[1][3]


CUBE = 0.08 * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5)
LINE = np.outer([-0.1, -0.03, 0.02, 0.1], [1, 0, 0])


@pytest.mark.parametrize(
    "mics, rate, azimuth_deg",
    [
        (RING6, 8000, -100),
        (RING4, 44100, 179),
        (square(8, 0.05), 16000, 30),
        (CUBE, 22050, -150),
        (LINE, 16000, -35),
        (ring(4, 0.12), 16000, 40),
        (ring(8, 0.4), 48000, 95),
    ],
)
def test_any_rate_and_any_array(mics, rate, azimuth_deg):
    rng = np.random.default_rng(7)
    (image,) = converse(rng, Room(mics, rate, rt60_s=0.3), 2.5, [(azimuth_deg, [(0.4, 2.5)])])
    lines = track(record(rng, image), mics, "--sounds", "voices", rate=rate)
    assert [follow(lines, 0.4, 2.5, azimuth_deg)] == list_ids(lines)
    voice = read_voice("voices/1.wav")[rate:]
    assert max(np.corrcoef(voice, heard[rate:])[0, 1] for heard in image.T) > 0.9


def test_dead_channels_and_bad_samples_are_left_out(pair):
    mix = pair[0].copy()
    mix[:, 0] = mix[3 * RATE :, 3] = 0
    mix[RATE, 1], mix[RATE + 900, 2] = np.nan, np.inf
    lines, warnings = run(*store(mix, RING6), "--sounds", "voices")
    assert (follow(lines, 4.5, 8, -130), follow(lines, 4.5, 8, 40)) == (1, 2) and "dead" in warnings
    voice = read_voice("voices/2.wav")
    assert len(voice) == len(mix) and np.isfinite(voice).all() and voice[-RATE:].std() > 0.005

    track(mix, RING6, "--sounds", "voices", "--fps", "1")
    assert read_voice("voices/1.wav")[:RATE].std() > 0.002

    mix[3 * RATE :, 4:] = 0
    lines, warnings = run(*store(mix, RING6), "--stream", "all.raw")
    assert "at least 3 working microphones" in warnings and list_ids(lines[150:]) == []
    assert os.path.getsize("all.raw") == 16 * len(mix)


def test_a_reader_may_be_slow_stall_leave_or_never_come(pair):
    words = store(pair[0], RING6)
    lines = run(*words, "--stream", "all.raw")[0]
    os.mkfifo("pipe")
    for reader, is_whole in [
        ("cat pipe >got", True),
        ("head -c 1000 pipe >got", False),
        ("exec sleep 100 <pipe", False),
        ("true", False),
    ]:
        with subprocess.Popen(reader, shell=True) as reading:
            found, warnings = run(*words, "--stream", "pipe")
            if is_whole:
                assert (
                    reading.wait() == 0 and Path("got").read_bytes() == Path("all.raw").read_bytes()
                )
            reading.kill()
        assert found == lines and ("missed some sound" in warnings) != is_whole


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_live_voices_come_at_once_and_outlive_the_program(pair, ending):
    mix = pair[0][: 3 * RATE]
    words = [
        "-",
        "--raw",
        "f32le:6:16000",
        *store(mix, RING6)[3:],
        "--sounds",
        "v",
        "--stream",
        "pipe",
    ]
    os.mkfifo("pipe")
    with (
        open(os.open("pipe", os.O_RDWR), "rb") as voices,
        subprocess.Popen(command(*words), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as live,
    ):
        for piece in np.split(mix, 12):
            live.stdin.write(piece.tobytes())
            live.stdin.flush()
        # All but the last 100 ms comes, though the input is still open.
        stream = np.frombuffer(voices.read(16 * (len(mix) - RATE // 10)), "<f4").reshape(-1, 4)
        live.send_signal(ending)
        live.wait()
    data = Path("v/1.wav").read_bytes()
    start = data.index(b"data") + 8
    count = int.from_bytes(data[start - 4 : start], "little") // 4
    assert count > 1.8 * RATE and stream[RATE : 2 * RATE, 0].any()
    assert np.array_equal(
        np.frombuffer(data, "<f4", count, start)[: len(stream)], stream[:count, 0]
    )


def test_mistakes_are_named(pair):
    assert "fit no direction" in run(*store(pair[0], RING6), "--invert", "2")[1]
    run(*store(pair[0], RING6), "--sounds", "old")
    assert "few for their span" in run(*store(pair[0][:RATE, :4], ring(4, 0.3)))[1]
    words = store(pair[0][: 2 * RATE], RING6)
    Path("takes").mkdir()
    assert "2.wav in old" in run(*words, "--sounds", "old")[1]
    assert "--band has no effect with --talkers" in run(*words, "--band", "1k:2k")[1]
    upright = [*words[:3], "--array", "ring:6:0.093"]
    assert "--tilt 90" in run(*upright)[1] and not run(*upright, "--tilt", "0")[1]
    shutil.copy(Path(__file__).parents[2] / "recordings/two-sources.wav", "takes/7.wav")
    np.savetxt("pole.csv", np.outer(np.arange(6), [0, 0.03, 0]), delimiter=",")
    for line, words_said in [
        (command(*words, "--sounds", "v")[:-1], "add --talkers"),
        (command(*words, "--sounds", "voice.wav"), "name a folder"),
        (command(*words, "--sounds", "mics.csv"), "as the folder for --sounds"),
        (command(*words, "--stream", "mix.npy"), "mix.npy"),
        (command(*words, "--stream", "-"), "a file or a named pipe"),
        (command(*words, "--stream", "voices.wav"), "bare samples"),
        (command(*words, "--stream", "/dev/full"), "No space left"),
        (command(*words, "--exclude", "1-4"), "at least 3"),
        (command(*words, "--rate", "2000"), "hold no speech"),
        (command(*words, "--array", "pole.csv"), "--rotate 90"),
        (command("takes/7.wav", "--array", "uma16", "--sounds", "takes"), "replace the input"),
        (command(*words, "--sounds", "takes"), "takes/7.wav is no voice"),
    ]:
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode in (1, 2) and words_said in done.stderr, line
    assert os.path.getsize("takes/7.wav") > 1e5 and len(np.load("mix.npy")) == 2 * RATE


def test_the_table_has_two_more_columns(pair):
    rows = subprocess.check_output(command(*store(pair[0][: 2 * RATE], RING6), "--csv"), text=True)
    heading, *_, last = rows.splitlines()
    assert heading.endswith(",dropped_s,confidence,slot") and last.count(",") == heading.count(",")


def test_an_ordinary_track_gives_a_mirror_image_its_source_s_id():
    rng, room = np.random.default_rng(8), Room(SQUARE16, rt60_s=0.12)
    sources = [
        room.hear(hiss(rng, RATE // 2, RATE, 8000), 2 * toward(deg, 10)) for deg in (-40, 25)
    ]
    words = [*store(record(rng, sum(sources)), SQUARE16), "--sphere", "--size", "120x60"]
    out = subprocess.check_output([*command(*words)[:-1], "--band", "3k:6k", "--range", "4"])
    peaks = json.loads(out.splitlines()[-1])["peaks"]
    sides = sorted((p["id"], p["x_m"] > 0, p["z_m"] > 0) for p in peaks)
    assert (
        len(sides) == 4
        and len({side[:2] for side in sides}) == len({side[0] for side in sides}) == 2
    )


DATA = Path(os.environ.get("BEAMCAM_TEST_DATA", "")).resolve() / "real/kinect4"


@pytest.mark.skipif(not DATA.exists(), reason="BEAMCAM_TEST_DATA has no real recordings")
def test_a_real_voice_is_where_its_authors_say():
    lines = run(str(DATA / "speech_a.wav"), "--array", str(DATA / "array.csv"))[0]
    assert [follow(lines, 1.4, 2.4, 15.2, within_deg=3)] == list_ids(lines)
