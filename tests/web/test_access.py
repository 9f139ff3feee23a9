"""Who is let in, and the limits on requests."""

import os
import stat
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from serving import API, until

PAGE = Path(__file__).parents[2] / "display/web/page"
ROUTES = [
    *[("GET", f"/{path.name}", None) for path in [*PAGE.glob("*.js"), *PAGE.glob("*.css")]],
    ("GET", "/", None),
    *[("GET", API + name, None) for name in ("state", "picture.png", "map.npy", "peaks", "frame")],
    ("PATCH", API + "settings", {"range": 7}),
    ("POST", API + "control", {"name": "hold"}),
    ("POST", API + "seek", {"share": 0.99}),
    ("POST", API + "aim", {"col": 1, "row": 2}),
]


def test_every_route_needs_the_token_and_refuses_another_site(serve):
    server = serve("-o", "saved", "--origin", "https://cam.example.org:443/path")
    saved = server.control("snapshot")["files"][0]["name"]
    routes = [*ROUTES, ("GET", f"{API}files/{saved}", None)]
    token, cookie = server.token, f"beamcam-{server.port}"
    before = server.state()["settings"]
    for method, path, body in [
        *routes,
        ("GET", API + "photo.jpg", None),
        ("POST", API + "talker", {}),
    ]:
        assert server.ask(method, path, body, {}).status == 401, path
        for wrong in "", token[:-1], token + "0", token[:-1] + "x", 300 * "a":
            for headers in {"Authorization": f"Bearer {wrong}"}, {"Cookie": f"{cookie}={wrong}"}:
                assert server.ask(method, path, body, headers).status == 401, path
            assert server.ask(method, f"{path}?token={wrong}", body, {}).status == 401, path
        own = f"http://127.0.0.1:{server.port}"
        for origin in "null", "http://127.0.0.1", own + "0", "https://cam.example.org.example":
            reply = server.ask(method, path, body, {**server.bearer, "Origin": origin})
            assert reply.status == 403 and "--origin" in reply.json()["error"], path
    state = server.state()
    assert state["settings"] == before and not state["on"] and not state["aim"]

    for method, path, body in routes:
        for headers in {"Origin": own}, {"Origin": "https://cam.example.org"}:
            reply = server.ask(method, path, body, {"Cookie": f"{cookie}={token}", **headers})
            assert reply.status == 200, path
            assert "Access-Control-Allow-Origin" not in reply.headers
            assert reply.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    embedded = {**server.bearer, "Sec-Fetch-Site": "same-site"}
    assert server.ask("GET", API + "picture.png", None, embedded).status == 403
    page = server.ask("GET", f"/?token={token}", None, {"Sec-Fetch-Site": "cross-site"})
    assert page.headers["Set-Cookie"] == f"{cookie}={token}; Path=/; HttpOnly; SameSite=Strict"
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_a_path_reaches_only_what_the_server_saved(serve, tmp_path):
    server = serve("-o", "saved")
    own = server.control("snapshot")["files"][0]["name"]
    for name in "secret.txt", "saved/beamcam-20200101-000000.png":
        Path(name).write_text("secret")
    names = ["../secret.txt", "%2e%2e/secret.txt", "..%2fsecret.txt", f"{tmp_path}/secret.txt", ""]
    names += ["saved.json", "beamcam-20200101-000000.png", f"../saved/{own}", f"./{own}", ".."]
    for path in [f"{API}files/{name}" for name in names] + ["/../secret.txt", "/secret.txt"]:
        assert server.ask("GET", path).status == 404, path
    assert server.use("GET", f"files/{own}").body == Path("saved", own).read_bytes()
    Path("saved", own).unlink()
    Path("saved", own).symlink_to("../secret.txt")
    assert server.ask("GET", f"{API}files/{own}").status == 404


def test_a_token_file_is_made_private_and_read_as_editors_save_it(serve):
    first = serve("--token-file", "token")
    assert stat.S_IMODE(os.stat("token").st_mode) == 0o600 and len(first.token) == 32
    Path("token").write_bytes(b"\xef\xbb\xbf " + first.token.encode() + b"\r\n\r\n")
    assert serve("--token-file", "token").token == first.token
    assert serve().token != first.token


@pytest.mark.parametrize(
    "options, words",
    [
        ("--token-file short", "16 to 255 letters"),
        ("--token-file nowhere/token", "cannot make the token file"),
        ("--bind 127.0.0.1:80", "the port goes to --port"),
        ("--origin cam.example.org", "such as https://"),
        ("-o map.png", "give -o FOLDER"),
        ("-o short", "as the folder to save to"),
        ("-o foreign", "no list of beamcam's serve"),
        ("-o taken", "another server is using"),
        ("--port {port}", "give another --port"),
    ],
)
def test_a_bad_start_names_its_cause(serve, program, options, words):
    Path("short").write_text("secret\n")
    Path("foreign").mkdir()
    Path("foreign/saved.json").write_text("[1]")
    port = serve("-o", "taken").port if "taken" in options or "{" in options else 0
    take = Path(__file__).parents[2] / "recordings/two-sources.wav"
    command = [program, "serve", take, "--array", "uma16", "--port", "0"]
    done = subprocess.run(
        [*command, *options.format(port=port).split()], capture_output=True, text=True, timeout=60
    )
    assert done.returncode in (1, 2) and words in done.stderr and not done.stdout
    assert Path("foreign/saved.json").read_text() == "[1]"


def answer_to(server, request):
    with server.open_socket() as link:
        link.sendall(request.encode())
        return link.recv(100)


def test_a_large_request_is_refused_before_its_body_comes(serve):
    server = serve()
    start = f"PATCH {API}settings?token={server.token} HTTP/1.1\r\nHost: x\r\n"
    assert b" 413 " in answer_to(server, start + "Content-Length: 4097\r\n\r\n")
    assert b" 411 " in answer_to(server, start + "Transfer-Encoding: chunked\r\n\r\n")
    assert b" 431 " in answer_to(server, f"{start}X: {16385 * 'x'}\r\n\r\n")
    assert server.ask("PATCH", API + "settings", b"{}".ljust(4096)).status == 200
    assert server.ask("DELETE", API + "state").status == 405


def is_closed(link):
    link.setblocking(False)
    with suppress(BlockingIOError):
        try:
            return link.recv(1) == b""
        except ConnectionResetError:
            return True
    return False


def test_slow_requests_and_too_many_connections_are_cut_off(serve):
    server = serve()
    with ExitStack() as stack:
        links = [stack.enter_context(server.open_socket()) for _ in range(140)]
        until(lambda: is_closed(links[-1]))
        links[0].sendall(b"GET / HTTP/1.1\r\nX: ")
        start = f"PATCH {API}settings?token={server.token} HTTP/1.1\r\nContent-Length: 4000\r\n\r\n"
        links[1].sendall(start.encode())

        def drip():
            for link in links[:2]:
                with suppress(OSError):
                    link.send(b" ")
            return all(map(is_closed, links))

        until(drip)
    assert server.state()["peaks"]


def test_the_seventeenth_viewer_is_refused(serve):
    server = serve()
    with ExitStack() as stack:
        for _ in range(15):
            assert b" 200 " in stack.enter_context(server.stall("peaks")).recv(100)
        server.use("GET", "frame?viewer=1")
        for route in "frame?viewer=2", "peaks":
            reply = server.ask("GET", API + route)
            assert reply.status == 503 and "16 viewers" in reply.json()["error"]
        server.use("GET", "frame?viewer=1")
    until(lambda: server.ask("GET", API + "frame?viewer=2").status == 200)
