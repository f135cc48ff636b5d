"""Servers for a script: what the pytest plugin's session fixtures set up, without pytest."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.fakes.models.openai import Provider
from harness.instance.run import Run
from harness.instance.site import Site


@contextmanager
def echoing_site(run: Run) -> Iterator[Site]:
    """A place for instances whose provider needs no script."""
    with Provider(echo=True) as provider, Site(run, provider.base_url) as site:
        yield site
