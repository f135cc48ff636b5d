"""An install without `unstructured`, which `pip install open-webui` does not bring."""

import pytest

from harness.client import documents, files
from harness.instance.http import ok
from harness.instance.partial import Install


@pytest.fixture(scope="module")
def without_unstructured(pool):
    install = Install(pool.site)
    with install.only(install.distributions.keys() - {"unstructured"}) as env:
        yield env


@pytest.fixture
def person(without_unstructured, instance_with, make_user):
    return make_user(on=instance_with(without_unstructured))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plan.rst", lambda: "Plan\n====\n\nHarvest in May"),
        ("plan.xml", lambda: "<plan>Harvest in May</plan>"),
        ("plan.xlsx", lambda: documents.spreadsheet(["Task"], ["Harvest in May"])),
        ("plan.pptx", lambda: documents.slides("Harvest in May")),
    ],
    ids=["rst", "xml", "xlsx", "pptx"],
)
def test_a_simpler_reader_takes_over(person, name, content):
    file = files.upload(person, name, content())

    assert "Harvest in May" in files.text(person, file)
    assert "'unstructured' package is not installed" in person.instance.log_since()


@pytest.mark.parametrize(
    ("name", "media_type"),
    [
        ("book.epub", "application/epub+zip"),
        ("letter.doc", "application/msword"),
        pytest.param("mail.msg", "application/vnd.ms-outlook", marks=pytest.mark.since("0.11.0")),
    ],
    ids=["epub", "doc", "msg"],
)
def test_a_format_that_has_no_other_reader_names_the_package(person, name, media_type):
    person.instance.allow_traceback("unstructured", because="the package is missing")
    upload = {"file": (name, b"Never opened", media_type)}

    file = ok(person.client().post("/api/v1/files/?process_in_background=false", files=upload))

    outcome = ok(person.client().get(f"/api/v1/files/{file['id']}"))["data"]
    assert outcome["status"] == "failed"
    assert "pip install unstructured" in outcome["error"]
