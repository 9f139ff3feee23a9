"""What each release's server gave scripts, and stored, stays. tests/released is never edited."""

import json
import os
import shutil
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).parents[1].glob("released/[0-9]*"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@each_release
def test_each_route_answers_as_it_did(release, serve):
    server = serve("-o", "saved")
    for route in json.loads((release / "routes.json").read_text()):
        reply = server.ask(route["method"], route["path"], route.get("body"))
        assert reply.status == route["status"], route
        assert reply.headers.get_content_type() == route["type"], route
        assert "fields" not in route or set(route["fields"].split()) <= set(reply.json()), route


@each_release
def test_a_folder_of_saved_files_is_still_offered(release, serve):
    folder = Path(shutil.copytree(release / "stored/saved", "saved"))
    files = json.loads((folder / "saved.json").read_text())["files"]
    for file in files:
        # git does not keep the time.
        os.utime(folder / file["name"], (file["modified_s"],) * 2)
    server = serve("-o", "saved")
    assert len(server.state()["files"]) == len(files) > 0
    for file in files:
        got = server.use("GET", f"files/{file['name']}").body
        assert got == (folder / file["name"]).read_bytes()
