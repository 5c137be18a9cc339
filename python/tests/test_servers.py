"""Awkward bodies, over real connections to real servers."""

import contextlib
import http.client
import select
import socket
import sys
from pathlib import Path

import pytest
from local_servers import Server, free_port, wait_until
from support import BODY, ROOT, signed

SERVERS = {
    "Flask on gunicorn": "gunicorn --preload --bind 127.0.0.1:{port} served_apps:flask_app()",
    "Flask on threads": "gunicorn --threads 80 -b 127.0.0.1:{port} served_apps:flask_app()",
    "Flask's own": "flask --app served_apps:flask_app run --port {port}",
    "Django on gunicorn": "gunicorn --bind 127.0.0.1:{port} served_apps:django_app()",
    "FastAPI on uvicorn": "uvicorn --port {port} --factory served_apps:fastapi_app",
}
MIB = 1024 * 1024


def serve(name, folder):
    port = free_port()
    command = [sys.executable, "-m", *SERVERS[name].format(port=port).split()]
    path = {"PYTHONPATH": f"{Path(__file__).parent}:{ROOT / 'scripts'}"}
    return Server(command, port, folder / "log", path)


@pytest.fixture(scope="module", params=SERVERS)
def server(request, tmp_path_factory):
    with serve(request.param, tmp_path_factory.mktemp("server")) as server:
        yield server


@contextlib.contextmanager
def request_to(server, headers, path="/hooks"):
    lines = [f"POST {path} HTTP/1.1", "Host: hooks", *(f"{n}: {v}" for n, v in headers.items())]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        yield connection


def status_from(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status


def send_until_answered(connection, piece, pause):
    while not select.select([connection], [], [], pause)[0]:
        with contextlib.suppress(ConnectionError):
            connection.sendall(piece)


def chunk(piece):
    return b"%x\r\n%s\r\n" % (len(piece), piece)


def test_a_chunked_body(server):
    body = BODY * 3000
    with request_to(server, signed(body) | {"Transfer-Encoding": "chunked"}) as connection:
        connection.sendall(chunk(body[:7]) + chunk(body[7:]) + chunk(b""))
        assert status_from(connection) == 204


def test_a_non_ascii_id_and_two_signature_lines(server):
    headers = signed(id="契約") | {"Webhook-Signature": "v1,AAAA", "Content-Length": len(BODY)}
    with request_to(server, headers) as connection:
        connection.sendall(BODY)
        assert status_from(connection) == 204


def test_no_body_at_all(server):
    with request_to(server, signed(b"")) as connection:
        assert status_from(connection) == 204


def test_an_announced_excess_is_refused_unread(server):
    with request_to(server, signed() | {"Content-Length": 10**12}) as connection:
        assert status_from(connection) == 413


@pytest.mark.parametrize("headers", [{}, signed(timestamp=1)], ids=["unsigned", "stale"])
def test_an_upload_that_its_headers_condemn_is_refused_unread(server, headers):
    with request_to(server, headers | {"Content-Length": 17 * MIB}, "/large") as connection:
        assert status_from(connection) == 400


def peak_bytes(pid):
    """Of a process or its largest child."""
    status = Path(f"/proc/{pid}/status").read_text()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return max([int(status.partition("VmHWM:")[2].split()[0]) * 1024, *map(peak_bytes, children)])


# Flask's own server is left out: it reads what we refuse into a buffer of 10 MB for each request.
@pytest.mark.parametrize("name", ["Flask on threads", "FastAPI on uvicorn"])
def test_paused_uploads_hold_bounded_memory_and_shut_out_no_event(name, tmp_path):
    with serve(name, tmp_path) as server, contextlib.ExitStack() as uploads:
        for _ in range(64):
            headers = signed() | {"Content-Length": 17 * MIB}
            upload = uploads.enter_context(request_to(server, headers, "/large"))
            with contextlib.suppress(ConnectionError):
                upload.sendall(bytes(9 * MIB))
        wait_until(lambda: "too_many_uploads" in server.log.read_text(), "a refusal")
        with request_to(server, signed() | {"Content-Length": len(BODY)}, "/large") as event:
            event.sendall(BODY)
            assert status_from(event) == 204
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak_kib = int(status.partition("VmHWM:")[2].split()[0])
        assert peak_kib * 1024 < 400 * MIB


def test_an_endless_body_is_refused(server):
    with request_to(server, signed() | {"Transfer-Encoding": "chunked"}) as connection:
        send_until_answered(connection, chunk(bytes(30_000)), pause=0.02)
        assert status_from(connection) == 413


def test_a_body_that_drips_is_timed_out(server):
    with request_to(server, signed() | {"Content-Length": 100_000}, "/impatient") as connection:
        send_until_answered(connection, b"x", pause=0.05)
        assert status_from(connection) == 408


@pytest.mark.parametrize("framing", [{"Content-Length": 1000}, {"Transfer-Encoding": "chunked"}])
def test_a_body_that_is_cut_short_is_not_handled(server, framing):
    # What does arrive is correctly signed, so only the framing can give it away.
    with request_to(server, signed() | framing) as connection:
        logged = server.log.read_text().count("body_incomplete")
        connection.sendall(BODY if "Content-Length" in framing else chunk(BODY))
        connection.shutdown(socket.SHUT_WR)
        # uvicorn drops a half-closed connection without sending the answer.
        with contextlib.suppress(http.client.RemoteDisconnected):
            assert status_from(connection) == 400
    wait_until(lambda: server.log.read_text().count("body_incomplete") > logged, "the log line")
