import contextlib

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
def receiver():
    with Receiver() as receiver:
        yield receiver
