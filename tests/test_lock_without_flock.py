"""A lock on a disk that has no flock."""

import errno
import socket

import pytest

from cgp_plugins import InputError, files

fcntl = pytest.importorskip("fcntl")


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK])
def lock(request, tmp_path, monkeypatch):
    def flock(*arguments):
        raise OSError(request.param, "no flock")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(files, "LEASE_SECONDS", 0.6)
    return tmp_path / ".lock"


def test_a_living_holder_keeps_it(lock):
    with files.sole_writer(lock, ""), pytest.raises(InputError, match="Taken"):
        files.sole_writer(lock, "Taken").__enter__()
    with files.sole_writer(lock, ""):
        pass


def test_that_of_a_killed_process_on_another_machine_lapses(lock):
    lease = lock.with_name(".lock.lease")
    with files.sole_writer(lock, ""):
        left = lease.read_text().replace(socket.gethostname(), "another-node")
    assert "another-node" in left
    lease.write_text(left)
    with files.sole_writer(lock, ""):
        assert "another-node" not in lease.read_text()
