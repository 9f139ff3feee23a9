"""Baselines, watch and report, from numbers."""

import json
from pathlib import Path

import pytest

import beamcam

SCENE = {"array": "uma16", "rate": 16000}


@pytest.fixture(scope="module")
def fan():
    return beamcam.simulate(**SCENE, source=(-0.6, 0, 2), noise=40, duration=2)


def test_samples_serve_as_the_baseline(fan, rig):
    sources = [(-0.6, 0, 2), "0.6,0.3,2,level=60"]
    bad = beamcam.simulate(**SCENE, source=sources, noise=40, duration=2, seed=2)
    assert beamcam.map(bad, **rig).peaks[0].x_m == pytest.approx(-0.6, abs=0.1)
    top = beamcam.map(bad, subtract=fan, **rig).peaks[0]
    assert (top.x_m, top.echo_of) == (pytest.approx(0.6, abs=0.1), 0)


def test_watch_gives_the_events_of_its_log_and_report_takes_them(fan, rig):
    sound = fan.copy()
    click = beamcam.simulate(**SCENE, source=(0.6, 0.3, 2), duration=0.005, seed=2)
    sound[16000:16080] += click
    sound[24000:24080] += click
    events = []
    for event in beamcam.watch(sound, rate=16000, output="night", **rig):
        assert event.map.power.shape == (60, 80)
        events.append(event)
    lines = [json.loads(line) for line in Path("night/events.jsonl").read_text().splitlines()[1:]]
    assert [e.time_s for e in events] == pytest.approx([1, 1.5], abs=0.01)
    assert [e.peak.col for e in events] == [line["peak"]["col"] for line in lines]
    assert all(e.clock is None and e.place == 1 and Path(e.files[0]).exists() for e in events)
    beamcam.report("night", output="night.pdf", title="Night")
    assert Path("night.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match="pdf"):
        beamcam.report(events[0].files[1:])
