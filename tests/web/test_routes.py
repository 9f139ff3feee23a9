"""What scripts get from the routes, and what the server saves."""

import json
import resource
import subprocess
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from serving import API, Server, until


def is_at(state, x_m, y_m):
    return any(np.hypot(p["x_m"] - x_m, p["y_m"] - y_m) < 0.08 for p in state["peaks"][:1])


def test_the_state_and_the_stream_give_the_source(serve):
    server = serve()
    state = server.state()
    assert is_at(state, 0.5, 0.2) and state["notices"] == [] and state["dropped_s"] >= 0
    assert state["settings"]["band"] == "2000:3800" and state["settings"]["distance"] == 2
    with closing(server.connect()) as link:
        link.request("GET", API + "peaks", headers=server.bearer)
        with link.getresponse() as stream:
            events = (line for line in stream if line.startswith(b"data: "))
            lines = [json.loads(line[6:]) for line in islice(events, 3)]
    assert list(lines[0]) == ["time_s", "peaks", "dropped_s", "unit"]
    assert state["time_s"] <= lines[0]["time_s"] < lines[2]["time_s"] and is_at(lines[2], 0.5, 0.2)
    assert server.use("GET", "picture.png").body.startswith(b"\x89PNG")


def test_settings_apply_together_or_not_at_all(serve):
    server = serve()
    state = server.change({"band": "4.2k:6k", "distance": 2.1, "title": "<b>é", "max": 70})
    assert state["title"] == "<b>é" and state["top_db"] == 70
    until(lambda: is_at(server.state(), -0.63, -0.315))
    before = server.change({"max": None})["settings"]
    assert before["max"] is None and server.change(before)["settings"] == before
    named = "names a file, a device or an address"
    paths = "array calibration subtract camera background outline travel-times output token-file"
    for name, value, words in [
        *[(name, "x", named) for name in [*paths.split(), "bind", "origin", "port"]],
        ("block", 512, "cannot change while"),
        ("points", "x", "no setting"),
        ("é" * 40, 1, "no setting"),
        ("distance", "far", "--distance is 'far'"),
        ("band", [1, 2], "LOW:HIGH"),
        ("band", "9k:10k", "8000"),
        ("gamma", "é" * 400, "--gamma is"),
    ]:
        reply = server.ask("PATCH", API + "settings", {"range": 5, "note": "no", name: value})
        assert reply.status == 400 and words in reply.json()["error"], name
    for body in b"", b"[]", b'{"range": 5', b'{"range": 5, "range": 6}', b'{"title": "\xff"}':
        assert "no JSON object" in server.ask("PATCH", API + "settings", body).json()["error"]
    for route, body in [
        ("control", {"name": "quit"}),
        ("control", {"name": "save-setup"}),
        ("control", {"name": "step", "direction": -(2**31)}),
        ("seek", {"share": 2}),
        ("aim", {"col": 160, "row": 0}),
        ("aim", b"{"),
    ]:
        assert server.ask("POST", API + route, body).status == 400
    assert server.state()["settings"] == before


def test_a_held_map_takes_a_new_title(serve):
    server = serve()
    server.control("freeze")
    server.control("hold")
    server.change({"title": "the pump room"})
    assert server.change({"note": "x" * 13})["title"] == "the pump room"


def test_a_stalled_input_does_not_pass_for_live(program, scene):
    rig = "- --raw f32le:16:16000 --array uma16 --size 40x30"
    server = Server(program, *rig.split(), stdin=subprocess.PIPE)
    with server.process.stdin as pipe:
        pipe.write(scene)
        pipe.flush()
        state = until(lambda: (now := server.state())["remark"] == "no sound is coming" and now)
        assert "input-stalled" in [notice["code"] for notice in state["notices"]]
    assert server.process.wait(60) == 0


def test_a_slow_setting_is_refused_and_the_picture_goes_on(serve):
    server = serve("--size", "640x480", "--backend", "cpu", "--threads", "1")
    heavy = {"method": "damas", "iterations": 10000, "band": "100:7.9k", "fov": 150}
    reply = server.ask("PATCH", API + "settings", heavy)
    assert reply.status == 400 and "over 2 s" in reply.json()["error"]
    time_s = server.state()["time_s"]
    state = until(lambda: (now := server.state())["time_s"] > time_s + 0.5 and now)
    assert state["settings"]["method"] == "das" and is_at(state, 0.5, 0.2)


def test_a_setting_that_turns_out_slow_is_undone(program, scene):
    """A fit has nothing to do in silence."""
    rig = "- --raw f32le:16:16000 --array uma16 --backend cpu --threads 1 --block 4096"
    server = Server(program, *rig.split(), "--band", "2k:3k", stdin=subprocess.PIPE)
    with server.process.stdin as pipe:
        server.change({"method": "cmf", "band": "100:7.9k", "fov": 150})
        server.change({"range": 20})
        pipe.write(scene)
        pipe.flush()
        state = until(lambda: "undone" in (now := server.state())["message"] and now)
        assert state["settings"]["method"] == "das" and state["settings"]["fov"] == 60
        assert state["settings"]["range"] == 20
    assert server.process.wait(60) == 0


def test_a_setting_that_needs_over_half_the_memory_is_refused(program):
    """Under a limit of 4 GB, which all of it would fit."""
    options = "--array spiral:128:0.5 --source 0,0,2 --duration 0.2 -o wide.wav"
    subprocess.run([program, "simulate", *options.split()], check=True)
    rig = "wide.wav --array spiral:128:0.5 --block 4096 --band 2k:2.1k --size 16x12 --threads 1"
    limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)  # noqa: E731
    server = Server(program, *rig.split(), "--backend", "cpu", preexec_fn=limit)
    reply = server.ask("PATCH", API + "settings", {"method": "capon", "band": "100:23k"})
    assert "need up to 2.8 GB, and the cpu back end may use 2.0 GB" in reply.json()["error"]
    assert server.state()["settings"]["method"] == "das" and server.stop() == 0


def test_a_stalled_viewer_holds_up_nobody(serve):
    server = serve()
    with server.stall("peaks"), server.stall("frame?viewer=9", 200), server.stall("map.npy", 50):
        numbers = [frame["frame"] for frame in islice(server.frames(1, listens=True), 60)]
    assert numbers == sorted(set(numbers))


def test_a_viewer_gets_only_what_has_changed(serve):
    server = serve()
    frames = server.frames(1)
    first, second = next(frames), next(frames)
    assert "settings" in first["state"] and "palette" in first["parts"]
    assert len(first["parts"]["columns"]) == first["n_columns"] * (2 + first["n_rows"])
    assert "settings" not in second["state"] and "palette" not in second["parts"]
    server.change({"colormap": "gray"})
    server.control("freeze", on=True)
    assert server.control("freeze", on=True)["on"] == ["freeze"]
    later = list(islice(frames, 4))
    assert any("palette" in frame["parts"] for frame in later)
    assert not any(later[-1]["parts"].values())


def test_listening_gives_the_band_at_the_chosen_point(serve):
    server = serve()
    aim = server.use("POST", "aim", {"col": 114, "row": 46}).json()["aim"]
    assert abs(aim["level_db"] - server.state()["peaks"][0]["level_db"]) < 2
    sound = b""
    for frame in server.frames(1, listens=True):
        sound += frame["parts"]["sound"]
        if len(sound) >= 40000:
            break
    power = np.abs(np.fft.rfft(np.frombuffer(sound[-32000:], "<i2"))) ** 2
    # The band's filter has slopes of 400 Hz.
    assert frame["sound_rate_hz"] == 16000 and power[1600:4200].sum() > 0.99 * power.sum() > 0
    until(lambda: server.use("GET", "frame?viewer=1") and "listen" not in server.state()["on"])


def count_bytes(folder):
    return sum(path.stat().st_size for path in Path(folder).glob("beamcam-2[01][2-9]*"))


def test_recordings_stay_within_keep_and_outlive_a_restart(serve):
    Path("saved").mkdir()
    Path("saved/beamcam-20100101-000000.wav").write_text("another's")
    server = serve("-o", "saved", "--keep", "2M")
    changed = Path("saved", server.control("snapshot")["files"][0]["name"])
    changed.write_text("edited")
    names = []
    for _ in range(3):
        assert "record" in server.control("record")["on"]
        state = until(lambda: "record" not in (now := server.state())["on"] and now)
        assert "half of --keep" in state["message"] and count_bytes("saved") <= 2e6
        names.append(state["files"][0]["name"])
    assert [file["name"] for file in state["files"]] == names[:0:-1]
    assert not Path("saved", names[0]).exists() and changed.read_text() == "edited"
    assert Path("saved/beamcam-20100101-000000.wav").read_text() == "another's"

    server.control("freeze")
    server.control("record")
    files = until(lambda: (now := server.state()["files"])[0]["name"] not in names and now)
    assert 0.7e6 < files[0]["bytes"] <= 1e6 and count_bytes("saved") <= 2e6
    assert server.stop() == 0
    assert serve("-o", "saved", "--keep", "2M").state()["files"] == files


def test_a_recording_that_a_crash_cut_short_is_offered(serve):
    server = serve("-o", "saved")
    server.control("record")
    until(lambda: count_bytes("saved") > 1e5)
    server.process.kill()
    server.process.wait()
    server = serve("-o", "saved")
    (file,) = server.state()["files"]
    assert server.use("GET", f"files/{file['name']}").body.startswith(b"RIFF")


def test_without_a_folder_nothing_is_saved(serve):
    server = serve()
    for name in "snapshot", "record":
        assert "-o FOLDER" in server.control(name)["message"]
    assert server.state()["files"] is None and not list(Path().glob("beamcam-*"))


def test_a_file_stays_at_its_end(program):
    take = Path(__file__).parents[2] / "recordings/two-sources.wav"
    server = Server(program, str(take), "--array", "uma16", "--band", "4k:8k", "--size", "160x120")
    state = until(lambda: "freeze" in (now := server.state())["on"] and now)
    assert state["time_s"] == pytest.approx(0.6) and is_at(state, 0.55, 0.3)
    server.use("POST", "seek", {"share": 0.5})
    until(lambda: server.state()["time_s"] == pytest.approx(0.3))
    assert server.stop() == 0


def test_an_unplugged_card_is_shown_before_the_server_ends(serve):
    server = serve(loops=False)
    until(lambda: "input-failed" in [notice["code"] for notice in server.state()["notices"]])
    assert server.process.wait(60) == 1
