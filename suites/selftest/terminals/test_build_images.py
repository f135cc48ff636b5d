import pytest

from harness.errors import HarnessError
from harness.workflows import images

DEFAULTS = {"full": False, "base": "", "version": "", "contexts": []}


def build(engine="", engine_args="", dry_run=False, **wanted):
    images.build(images.plan(**DEFAULTS | wanted), engine=engine, engine_args=engine_args, dry_run=dry_run)


def test_it_builds_what_is_asked_for_and_prints_only_the_variables(engines, invoke, tmp_path, monkeypatch):
    engines.install("docker")
    monkeypatch.setenv("HOME", str(tmp_path))
    (source := tmp_path / "my source").mkdir()
    (source / "Dockerfile").touch()

    done = invoke(
        *["build-images", "--full", "--version", "v0.14.1", "--base", "mirror/debian:13"],
        *["--context", "terminals=~/my source", "--engine-args", "--label 'a=b c'"],
    )

    assert done.stdout.splitlines() == [
        "export OPEN_TERMINAL_IMAGE=localhost/owui-tests/open-terminal:0.14.1",
        "export OPEN_TERMINAL_FULL_IMAGE=localhost/owui-tests/open-terminal-full:0.14.1",
        "export TERMINALS_SERVICE_IMAGE=localhost/owui-tests/terminals:local",
    ]
    slim, full, theirs = engines.calls("build")
    assert {"slim", "--build-arg=VERSION=0.14.1", "--build-arg=BASE=mirror/debian:13", "a=b c"} <= set(slim)
    assert full[full.index("--target") + 1] == "full"
    assert theirs[-3:] == ["--label", "a=b c", str(source)]
    assert done.returncode == 0


def test_podman_is_taken_when_docker_does_not_answer(engines):
    engines.install("docker", "podman", failing=["docker info"])

    build()

    assert [call[0] for call in engines.calls("build")] == ["podman"]


def test_a_dry_run_shows_the_commands_and_calls_no_engine(engines, capsys):
    engines.install("podman")

    build(dry_run=True)

    shown = capsys.readouterr()
    assert shown.err.startswith("podman build ")
    assert all(line.startswith("#") for line in shown.out.splitlines())
    assert engines.calls() == []


def test_without_an_engine_it_says_what_is_wrong_with_each(engines):
    engines.install("docker", failing=["docker info"])

    with pytest.raises(HarnessError, match=r"(?s)no container engine.*scripted failure.*podman is not on PATH"):
        build()


def test_a_failed_build_stops_the_rest_and_exports_nothing(engines, capfd):
    engines.install("docker", failing=["docker build"])

    with pytest.raises(HarnessError, match="could not build"):
        build(full=True)

    assert len(engines.calls("build")) == 1
    assert "export" not in capfd.readouterr().out


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"version": "1; rm x"}, "is no release"),
        ({"contexts": ["terminals"]}, "is not NAME=PATH"),
        ({"contexts": ["$(x)=."]}, "is not NAME=PATH"),
        ({"contexts": ["terminals=/no/such/folder"]}, "has no Containerfile or Dockerfile"),
        ({"engine": "lxc"}, "docker or podman"),
        ({"engine_args": "'open"}, "Cannot read --engine-args"),
    ],
    ids=str,
)
def test_bad_input_is_refused_before_anything_is_built(engines, wrong, message):
    engines.install("docker")

    with pytest.raises(HarnessError, match=message):
        build(**wrong)

    assert engines.calls() == []
