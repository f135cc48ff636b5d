from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from harness.errors import HarnessError
from harness.target.spec import GitSpec, PathSpec, ReleaseSpec, parse

versions = st.tuples(*[st.integers(0, 99)] * 3).map(lambda numbers: ".".join(map(str, numbers)))
padding = st.text(" \t\r\n", max_size=2)
refs = st.from_regex(r"[a-z0-9]{1,8}([/._@-][a-z0-9]{1,8}){0,2}", fullmatch=True)
URLS = [
    "https://example.test/fork/open-webui",
    "https://name:secret@example.test:8443/fork/open-webui.git",
    "ssh://git@example.test/fork/open-webui.git",
    "git@example.test:fork/open-webui.git",
    "file:///srv/my fork",
]


@given(versions, st.sampled_from(["", "v", "V"]), padding, padding)
def test_a_release_is_read_however_it_is_typed(version, prefix, before, after):
    assert parse(f"{before}{prefix}{version}{after}") == ReleaseSpec(Version(version))


@given(versions, st.sampled_from(["", "v"]), st.sampled_from(["", "-cuda", "-cuda126", "-ollama", "-slim"]))
def test_an_image_tag_is_taken_as_its_release(version, prefix, flavour):
    spec = parse(f"ghcr.io/open-webui/open-webui:{prefix}{version}{flavour}")

    assert spec == ReleaseSpec(Version(version), from_image=True)


@given(st.sampled_from(URLS), refs, st.sampled_from(["", "git+"]))
def test_a_git_address_is_split_from_its_ref_and_shown_without_its_password(url, ref, prefix):
    spec = parse(f"{prefix if '://' in url else ''}{url}@{ref}")

    assert spec == GitSpec(url, ref)
    assert "secret" not in str(spec)


@given(st.text(max_size=40))
def test_any_text_gives_a_target_or_an_explanation(text):
    try:
        outcome = parse(text)
    except HarnessError as error:
        outcome = str(error)

    assert isinstance(outcome, ReleaseSpec | PathSpec | GitSpec) or outcome.startswith("The ")


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("ghcr.io/open-webui/open-webui:main", "is no release"),
        ("https://name:secret@example.test/fork/open-webui", "end it with @<ref>"),
        ("https://example.test/fork/open-webui@--upload-pack=x", "end it with @<ref>"),
        ("./no-such-folder", "no such file or folder"),
        ("0.12.x", "is not a release"),
    ],
)
def test_a_name_that_cannot_be_a_target_says_why(text, remedy):
    with pytest.raises(HarnessError, match=remedy) as refusal:
        parse(text)

    assert "secret" not in str(refusal.value)


def test_a_path_may_start_at_home_and_hold_spaces(tmp_path, monkeypatch):
    (tmp_path / "my fork@2").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))

    assert parse("~/my fork@2/") == PathSpec(Path(tmp_path, "my fork@2"))
