"""The container tier, against a scripted `docker`. Nothing here shows that a real engine agrees."""

import pytest

from harness.errors import HarnessError
from harness.services import containers
from harness.settings import Settings, read_settings

PAIR = {"TERMINALS_SERVICE_IMAGE": "service:1", "OPEN_TERMINAL_IMAGE": "terminal:1"}
BOTH = list(PAIR.values())
REMOVAL = [["rm", "--force", "--volumes", name] for name in ("ours", "started-by-the-orchestrator")]
REMOVAL += [["network", "rm", "our-network"]]


def removals(engines):
    return [call[1:] for call in engines.calls() if "rm" in call]


@pytest.mark.parametrize(
    ("variables", "script", "reason"),
    [
        ({"OPEN_TERMINAL_IMAGE": "terminal:1"}, {"images": BOTH}, "TERMINALS_SERVICE_IMAGE is not set"),
        (PAIR, {"failing": ["docker info"]}, "not installed or not running"),
        (PAIR, {"images": ["service:1"]}, "has no image terminal:1"),
        (PAIR, {"images": BOTH, "address": "ssh://builder.invalid"}, "another machine"),
    ],
    ids=["one image named", "no engine", "image missing", "remote engine"],
)
def test_what_is_missing_means_the_stand_in_unless_containers_are_required(engines, variables, script, reason):
    engines.install("docker", **script)

    assert reason in containers.choose(Settings(**variables)).no_orchestrator
    with pytest.raises(HarnessError, match=f"OWUI_TEST_REQUIRE_TERMINALS is set, but .*{reason}"):
        containers.choose(Settings(**variables, OWUI_TEST_REQUIRE_TERMINALS="1"))


def test_the_full_image_can_be_required_by_itself(engines):
    engines.install("docker", images=["full:1"])
    required = {"OWUI_TEST_REQUIRE_FULL_TERMINAL": "1"}

    assert containers.choose(Settings(OPEN_TERMINAL_FULL_IMAGE="full:1", **required)).is_used
    with pytest.raises(HarnessError, match="OPEN_TERMINAL_FULL_IMAGE is not set"):
        containers.choose(Settings(**required))


def test_a_run_that_did_not_plan_for_containers_does_not_quietly_go_without(engines):
    with pytest.raises(HarnessError, match="Add `open-terminal`"):
        containers.unplanned(Settings(**PAIR))


def test_clean_removes_the_containers_of_dead_runs_only_and_once(engines, invoke, tmp_path, monkeypatch):
    monkeypatch.setenv("OWUI_TEST_CACHE_DIR", str(tmp_path))
    (records := tmp_path / "containers").mkdir()
    (records / "live-run").symlink_to(tmp_path)
    (records / "dead-run").symlink_to(tmp_path / "gone")
    engines.install("docker", failing=["docker ps"])
    with pytest.raises(HarnessError, match="invoke clean"):
        containers.sweep(read_settings())
    engines.install("docker")

    cleaned = invoke("clean")

    assert "Removed the containers of dead-run" in cleaned.stdout
    assert containers.sweep(read_settings()) == []
    assert removals(engines) == REMOVAL
    assert {call[-1] for call in engines.calls("ps")} == {"label=owui-tests.run=dead-run", "network=dead-run"}


def test_a_run_on_images_says_so_pulls_nothing_and_leaves_nothing(engines, project):
    engines.install("docker", images=BOTH)
    project.write("""
        def test_managed(user, connect_terminals):
            mine = connect_terminals(user).of(user)
            mine.write("plan.txt", "Step one")
            shell = mine.shell()
            shell.enter("cat plan.txt")
            shell.wait_for("Step one")

        def test_full(full_open_terminal):
            pass
    """)
    env = PAIR | {"OWUI_TEST_REQUIRE_TERMINALS": 1, "OWUI_TEST_DATABASE": None, "OWUI_TEST_REDIS": None}

    done = project.run("-o", "needs=open-terminal", "-n1", env=env)

    which = "the orchestrator service:1 with terminal:1, in Docker"
    assert (done.outcome("test_managed"), done.outcome("test_full")) == ("passed", "skipped"), done.output
    assert f"terminals: {which}" in done.output
    assert "NO NAMESPACE" in done.output
    assert "OPEN_TERMINAL_FULL_IMAGE is not set" in done.section("not run, and so not known to pass")
    assert done.case("test_managed").find("properties/property[@name='terminals']").get("value") == which
    [started], network = engines.calls("run"), engines.calls("network")[0][-1]
    for part in "--pull never", f"--network {network}", f"--label owui-tests.run={network}", "--publish 127.0.0.1:":
        assert part in " ".join(started)
    assert "--env=TERMINALS_API_KEY" in started
    assert removals(engines)[1:] == REMOVAL
    assert not (read_settings().cache_dir / "containers" / network).is_symlink()
