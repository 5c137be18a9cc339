"""The npm package after a bundler: on Node, on edge runtimes and for browsers."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from installing import BODY, ROOT, VERDICT, signed

ESBUILD = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--log-level=warning"]
ROUTE = 'export { POST } from "../../route.mjs"; export const runtime = "%s";'


def bundle(project, *arguments):
    result = project.attempt(*ESBUILD, *arguments)
    assert (result.returncode, result.stderr) == (0, "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(project, port, *command):
    with subprocess.Popen(command, cwd=project.folder, env=project.env) as server:
        try:
            deadline = time.monotonic() + 300
            while not listening(port):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield
        finally:
            server.kill()


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def post(port, path, body):
    connection = HTTPConnection("127.0.0.1", port, timeout=300)
    connection.request("POST", path, body.encode(), signed(int(time.time())))
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def check_route(port, path, backend):
    assert post(port, path, BODY) == (200, f"{backend} envelope.completed whsec_")
    status, answer = post(port, path, BODY + " ")
    assert status == 400
    assert "signature_mismatch" in answer


@pytest.mark.parametrize(("form", "out"), [("cjs", "out.cjs"), ("esm", "out.mjs")])
def test_esbuild_bundle_without_node_modules(project, npm_install, form, out):
    npm_install()
    options = ["--platform=node", f"--format={form}", "--minify", f"--outfile={out}"]
    bundle(project, "verify.mjs", *options)
    assert project.run("node", out) == f"native {VERDICT}"
    shutil.rmtree(project.folder / "node_modules")
    assert project.run("node", out) == f"wasm {VERDICT}"


def test_browser_bundle_needs_only_what_browsers_have(project, npm_install):
    npm_install()
    bundle(project, "verify.mjs", "--platform=browser", "--outfile=out.js")
    program = """
        const web = { atob, btoa, console, crypto, TextDecoder, TextEncoder };
        vm.runInNewContext(fs.readFileSync("out.js", "utf8"), web);"""
    assert project.run("node", "--eval", program) == f"wasm {VERDICT}"


def test_workerd(project, npm_install):
    npm_install("workerd@1.20270101.1")
    # The conditions and the handling of .wasm are Wrangler's.
    options = ["--conditions=workerd,worker,browser", "--loader:.wasm=copy", "--asset-names=[name]"]
    bundle(project, "worker.mjs", "--format=esm", "--outfile=out.mjs", *options)
    (workerd,) = project.folder.glob("node_modules/@cloudflare/workerd-*/bin/workerd")
    port = free_port()
    address = f"--socket-addr=http=127.0.0.1:{port}"
    with serving(project, port, workerd, "serve", "worker.capnp", address):
        check_route(port, "/", "wasm")


@pytest.mark.parametrize("flags", [[], ["--webpack"]], ids=["turbopack", "webpack"])
def test_nextjs_production_build(project, npm_install, flags):
    npm_install("next@16.5.3", "react@19.3.1", "react-dom@19.3.1")
    for runtime in ("nodejs", "edge"):
        route = project.folder / "app" / runtime / "route.js"
        route.parent.mkdir(parents=True)
        route.write_text(ROUTE % runtime)
    next_js = ["node", "node_modules/next/dist/bin/next"]
    result = project.attempt(*next_js, "build", *flags)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "node_modules/hookstamp" not in result.stdout + result.stderr
    port = free_port()
    with serving(project, port, *next_js, "start", "--hostname=127.0.0.1", f"--port={port}"):
        check_route(port, "/nodejs", "native")
        check_route(port, "/edge", "wasm")
