import contextlib
import ssl
import subprocess

import pytest
from local_sender import Sender
from local_servers import PostgresServer
from sender_support import FAST, CheckedApi, Receiver


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite://{tmp_path}/hooks.db"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def serve(database, tmp_path):
    """Starts a server with these options, and returns its API with a new key."""
    with contextlib.ExitStack() as servers:

        def start(*options, **environment):
            sender = servers.enter_context(Sender(database, tmp_path, *options, **environment))
            return CheckedApi(sender, sender.create_key())

        yield start


@pytest.fixture
def api(serve):
    """A server whose ladders take a fraction of a second."""
    api = serve(*FAST)
    yield api
    assert " ERROR " not in api.sender.log.read_text()


@pytest.fixture
def operator(api):
    """The same server, with an operator's key that names no tenant."""
    return CheckedApi(api.sender, api.sender.create_operator_key())


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def secure(tmp_path):
    """A receiver with TLS. A server trusts it with SSL_CERT_FILE set to its `certificate`."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hooks"
    names = "subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:hooks.example"
    extensions = f"-addext {names} -addext basicConstraints=CA:FALSE"
    command = [*request.split(), *extensions.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Receiver(tls) as receiver:
        receiver.certificate = str(certificate)
        yield receiver
