"""In this folder the usual fixtures work on a server that may reach the reference app and the listener."""

from functools import partial

import pytest

from harness.client import apps, channels
from harness.services.oix import start_oix


@pytest.fixture
def program(service):
    return service(start_oix)


@pytest.fixture
def instance(package_instance_with, program, listener):
    return package_instance_with(apps.environment(program, listener.url))


@pytest.fixture
def make_user(make_user, instance):
    return partial(make_user, on=instance)


@pytest.fixture
def configure(configure, instance):
    return partial(configure, on=instance)


@pytest.fixture
def channel(admin, user):
    return channels.create(admin, writers=[user])


@pytest.fixture
def app(admin, program, channel):
    """In the channel, where it may read its mentions and post."""
    return apps.install(admin, program, into=[channel])
