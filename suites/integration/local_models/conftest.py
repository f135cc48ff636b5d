"""This folder belongs to `nox -s local-models`. Other sessions do not collect it."""

import pytest

from harness.settings import read_settings
from harness.target import local_models

collect_ignore_glob = [] if read_settings().local_models else ["test_*.py"]


@pytest.fixture
def server(package_instance_with, this_run):
    return package_instance_with(local_models.server_env(this_run.settings))


@pytest.fixture
def admin(server, make_user):
    return make_user("admin", on=server)


@pytest.fixture
def user(server, make_user):
    return make_user(on=server)
