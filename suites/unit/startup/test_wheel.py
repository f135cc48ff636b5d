import re

import pytest

from harness.plugin.markers import not_applicable
from harness.target.checkout import files_under


@pytest.fixture
def packaged(target, open_webui_backend):
    """The `open_webui` folder of the wheel."""
    if not any(open_webui_backend.glob("*.dist-info/WHEEL")):
        not_applicable("the target is a checkout: build its wheel, and name that in OWUI_TEST_TARGET")
    return open_webui_backend / "open_webui"


def test_the_wheel_has_every_file_of_the_backend(packaged, target):
    if not target.code.source:
        not_applicable("a wheel alone has no source to be compared with")
    source = target.code.source / "backend" / "open_webui"

    files = [file.relative_to(source) for file in files_under(target.code.source, "backend/open_webui")]

    assert "alembic.ini" in map(str, files)
    assert [str(file) for file in files if not (packaged / file).is_file()] == []


def test_the_wheel_has_the_files_that_its_first_page_loads(packaged):
    frontend = packaged / "frontend"

    paths = re.findall(r"""["'](/(?:_app|static)/[^"'?]+\.\w+)["'?]""", (frontend / "index.html").read_text())

    assert any(path.endswith(".js") for path in paths)
    assert [path for path in paths if not (frontend / path.lstrip("/")).is_file()] == []


def test_the_changelog_that_the_server_reads_has_its_version(owui_module, target):
    versions = list(owui_module("env").CHANGELOG)

    assert target.code.version in versions
