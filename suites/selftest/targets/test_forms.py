"""Every way of naming a target, and every way in which one can be unfit."""

import hashlib
import subprocess
import tarfile
import zipfile

import pytest

from harness.errors import HarnessError
from harness.settings import read_settings
from harness.target.archives import Archives
from harness.target.resolve import choose, prepare

HEALTH = """
def test_health(instance):
    print("health:", instance.anonymous().get("/health").text)

def test_health_again(instance):
    assert instance.anonymous().get("/health").status_code == 200
"""


def prepared(**settings):
    return prepare(read_settings().model_copy(update={"target": None, "source_dir": None, "version": None, **settings}))


def append(file, text):
    file.write_text(file.read_text() + text)


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def test_an_image_tag_is_its_release_with_a_word_about_the_image(pinned):
    target = prepared(target=f"ghcr.io/open-webui/open-webui:v{pinned.version}")

    assert target.code.backend == pinned.code.backend
    assert "the image itself is not tested" in str(target)


def test_a_checkout_may_be_named_by_its_backend_and_shares_its_releases_environment(checkout, pinned):
    target = prepared(source_dir=checkout / "backend")

    assert (target.code.source, target.version, target.python) == (checkout, pinned.version, pinned.python)
    assert not target.ahead
    assert not target.is_pinned_release


def test_a_fork_with_a_number_of_its_own_is_told_to_name_its_release(checkout):
    (checkout / "package.json").write_text('{"version": "0.1.0"}')

    with pytest.raises(HarnessError, match="set OWUI_TEST_VERSION"):
        prepared(target=str(checkout))
    assert prepared(target=str(checkout), version="0.11.4").version == "0.11.4"


def test_an_sdist_is_unpacked(checkout, tmp_path, pinned):
    (checkout / "backend/open_webui/marker.txt").write_text("from the sdist")
    with tarfile.open(tmp_path / "fork.tar.gz", "w:gz", compresslevel=1) as sdist:
        sdist.add(checkout, "open_webui-1")

    target = prepared(target=str(tmp_path / "fork.tar.gz"))

    assert (target.code.backend / "open_webui/marker.txt").read_text() == "from the sdist"


def test_a_wheel_brings_its_own_requirements_with_the_extra_all(tmp_path):
    requires = ["fastapi==1", "pgvector==2; extra == 'all'", "mariadb==3; extra == 'mariadb'"]
    metadata = "Name: open-webui\nVersion: 0.11.0+mine\n" + "".join(f"Requires-Dist: {each}\n" for each in requires)
    with zipfile.ZipFile(tmp_path / "fork.whl", "w") as wheel:
        wheel.writestr("open_webui/main.py", "")
        wheel.writestr("open_webui-0.11.0.dist-info/METADATA", metadata)

    code = Archives(read_settings().model_copy(update={"cache_dir": tmp_path})).wheel(tmp_path / "fork.whl")

    assert (code.version, code.requirements.split()) == ("0.11.0+mine", ["fastapi==1", "pgvector==2"])
    assert (code.backend / "open_webui/main.py").is_file()


def test_a_wheel_beside_a_source_folder_is_refused_as_two_targets(tmp_path):
    (wheel := tmp_path / "fork.whl").touch()
    settings = read_settings().model_copy(update={"target": str(wheel), "source_dir": tmp_path})

    with pytest.raises(HarnessError, match="name different targets"):
        choose(settings)


def test_a_git_ref_is_fetched_as_it_is_now(checkout):
    git(checkout, "init", "--initial-branch=feature/x")
    git(checkout, "add", "--force", "backend", "package.json", "CHANGELOG.md")
    seen = []
    for text in "first", "second":
        (checkout / "backend/open_webui/marker.txt").write_text(text)
        git(checkout, "add", "backend/open_webui/marker.txt")
        git(checkout, "commit", "--message", text)

        target = prepared(target=f"file://{checkout}@feature/x")
        seen.append((target.code.backend / "open_webui/marker.txt").read_text())

    assert seen == ["first", "second"]
    with pytest.raises(HarnessError, match=r"Cannot fetch .*@no-such-branch"):
        prepared(target=f"file://{checkout}@no-such-branch")


def test_an_edit_to_a_checkout_takes_effect_in_the_next_run(project, checkout):
    main = checkout / "backend/open_webui/main.py"
    outputs = []
    for word in "one", "two":
        route = f"lambda request: JSONResponse('{word}')"
        append(main, f"\nfrom starlette.routing import Route\napp.router.routes.insert(0, Route('/health', {route}))\n")

        outputs.append(project.write(HEALTH).run("-s", env={"OWUI_TEST_TARGET": checkout}).output)

    assert 'health: "one"' in outputs[0]
    assert 'health: "two"' in outputs[1]
    assert f"the checkout {checkout}" in outputs[1]


@pytest.fixture
def index(listener):
    """A package index that lists three releases, whose newest is a broken download."""
    files = [
        {"filename": f"open_webui-{version}-py3-none-any.whl", "url": f"/{version}.whl", "hashes": {"sha256": digest}}
        for version in ("0.9.6", "0.100.0", "0.11.0")
        for digest in [hashlib.sha256(b"whole").hexdigest()]
    ]
    page = {"meta": {"api-version": "1.0"}, "name": "open-webui", "files": files}
    listener.route("GET", "/simple/open-webui/", page, headers={"content-type": "application/vnd.pypi.simple.v1+json"})
    return f"{listener.url}/simple/"


def test_an_unknown_release_lists_the_known_ones(index):
    with pytest.raises(HarnessError, match=r"0\.50\.0\. Choose one of: 0\.9\.6, 0\.11\.0, 0\.100\.0"):
        prepared(target="0.50.0", index_url=index)


def test_latest_is_the_newest_release_and_a_broken_download_is_not_kept(index, listener, tmp_path):
    listener.route("GET", "/0.100.0.whl", b"half")

    with pytest.raises(HarnessError, match="Cannot get Open WebUI"):
        prepared(target="latest", index_url=index, cache_dir=tmp_path)

    assert not (tmp_path / "releases" / "0.100.0").exists()


def dies_at_import(checkout):
    append(checkout / "backend/open_webui/main.py", "\nraise RuntimeError('the' + ' last words')\n")
    return {}, "RuntimeError: the last words"


def dies_at_a_plain_start(checkout):
    return {"OWUI_TEST_PRELOAD": "0"}, dies_at_import(checkout)[1]


def has_a_broken_pin(checkout):
    append(checkout / "backend/requirements.txt", "\nfastapi==0.0.1\n")
    return {"UV_OFFLINE": "1"}, "Cannot install the requirements"


UNFIT = {
    "dies at import": dies_at_import,
    "dies at a plain start": dies_at_a_plain_start,
    "broken install": has_a_broken_pin,
    "no checkout": lambda checkout: ({"OWUI_TEST_TARGET": checkout / "src"}, "is not a checkout of Open WebUI"),
    "no archive": lambda checkout: ({"OWUI_TEST_TARGET": checkout / "README.md"}, "Cannot unpack"),
    "too old": lambda checkout: ({"OWUI_TEST_TARGET": "0.6.0"}, "is older than 0.9.6"),
    "bad setting": lambda checkout: ({"OWUI_TEST_DATABASE": "mysql"}, "OWUI_TEST_DATABASE='mysql' is not valid"),
    "two targets": lambda checkout: (
        {"OWUI_TEST_TARGET": "0.12.0", "OPEN_WEBUI_SOURCE_DIR": checkout},
        "name different targets",
    ),
}


@pytest.mark.parametrize("spoil", UNFIT.values(), ids=UNFIT)
def test_an_unfit_target_gives_one_error_and_no_verdict(project, checkout, spoil):
    env, message = spoil(checkout)

    run = project.write(HEALTH).run("-n", "2", env={"OWUI_TEST_TARGET": checkout, **env})

    assert run.output.count(message) == 1, run.output
    assert "HarnessError" not in run.output
    assert run.status not in (0, 1)
