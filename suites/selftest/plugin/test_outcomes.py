import pytest

CASES = """
import pytest
from harness import reply
from harness.chat import ask
from harness.client import functions, knowledge

def crash(admin):
    admin.client().post("/api/v1/functions/create", json={"id": "x", "name": "x", "content": "1 / 0", "meta": {}})

def test_plain_pass(): pass

def test_wrong_answer(user, upstream):
    upstream.queue(reply.text("Four"))
    assert ask(user.client(), "What is two and three?").content == "Five"

def test_unscripted(user): ask(user.client(), "Nobody expects this")
def test_unused(upstream): upstream.queue(reply.text("Never heard"))
def test_traceback(admin): crash(admin)

def test_allowed_traceback(admin, instance):
    instance.allow_traceback("ZeroDivisionError", because="the function divides by zero")
    crash(admin)

def test_other_traceback_than_allowed(admin, instance):
    instance.allow_traceback("KeyError", because="it is another one")
    crash(admin)

def test_missing_route(user): assert user.client().get("/api/v1/gone").status_code == 200
def test_missing_field(user): assert user.client().get("/api/v1/auths/").json()["gone"]
def test_failed_builder(user): knowledge.create(user)

@pytest.mark.known_bug("it is wrong", issue=7)
def test_known_bug(): assert 1 == 2

@pytest.mark.known_bug("it is wrong")
def test_known_bug_that_crashes(): raise KeyError("gone")

@pytest.fixture
def broken(): assert 1 == 2

@pytest.mark.known_bug("it is wrong")
def test_known_bug_in_set_up(broken): pass

@pytest.mark.known_bug("it was wrong")
def test_known_bug_that_is_gone(): pass

@pytest.mark.regression(123, fixed_in="9.0.0")
def test_pinned(): assert 1 == 2

@pytest.mark.regression(123)
def test_wrong_marker(): pass

@pytest.mark.since("9.0.0")
def test_later(): assert 1 == 2

@pytest.mark.since("unreleased")
def test_unreleased(): assert 1 == 2

@pytest.mark.until("0.10.0")
def test_earlier(): assert 1 == 2

@pytest.mark.since("0.10.0")
@pytest.mark.until("9.0.0")
def test_current(): pass

def test_needs_redis(redis): pass
"""
NO_PROGRAMS = {"PATH": "/nowhere", "OWUI_TEST_REDIS": None}


@pytest.fixture(scope="module")
def run(new_project):
    return new_project().write(CASES).run("-n", "1", env=NO_PROGRAMS)


def test_each_case_gets_its_outcome(run):
    expected = {
        "passed": "plain_pass allowed_traceback current",
        "skipped": "known_bug later unreleased earlier needs_redis",
        "error": "known_bug_in_set_up wrong_marker",
        "failure": "wrong_answer unscripted unused traceback other_traceback_than_allowed missing_route "
        "missing_field failed_builder known_bug_that_crashes known_bug_that_is_gone pinned",
    }
    expected = {name: outcome for outcome, names in expected.items() for name in names.split()}

    assert {name: run.outcome(f"test_{name}") for name in expected} == expected
    assert run.status == 1
    assert "11 failed, 3 passed, 2 errors, 1 known bugs, 3 not applicable, 1 not run" in run.output


def test_a_failure_explains_itself(run, pinned):
    report = run.report("test_wrong_answer")

    assert f"Open WebUI {pinned.version}, the published wheel" in report
    assert ": POST /api/chat/completions {" in report
    assert '"POST /api/chat/completions HTTP/1.1" 200' in report
    assert '"content": "What is two and three?"' in report
    assert f"OWUI_TEST_TARGET={pinned.version}" in report
    assert "test_inner.py::test_wrong_answer" in report
    assert "Nobody expects this" not in run.report("test_unused")


def test_failures_before_any_assertion_are_listed_apart(run):
    listed = [line.partition("::")[2] for line in run.section("likely upstream drift").splitlines() if "::" in line]

    assert listed == ["test_failed_builder", "test_known_bug_that_crashes", "test_missing_field", "test_missing_route"]


def test_the_summary_names_pinned_bugs_and_what_did_not_run(run):
    assert "issues/123, fixed in 9.0.0. This target predates the fix" in run.section("failed tests that pin a bug")
    assert "1  since 9.0.0" in run.section("not applicable to this target")
    assert "Redis is not installed" in run.section("not run, and so not known to pass")
    assert "fault of the test" in run.section("reading a failure")


def test_on_a_changed_checkout_a_vanished_bug_is_good_news_and_unreleased_tests_run(project, checkout):
    (checkout / "backend/open_webui/new.py").write_text("")

    run = project.write(CASES).run("-k", "is_gone or unreleased", env={"OWUI_TEST_TARGET": checkout})

    assert (run.outcome("test_known_bug_that_is_gone"), run.outcome("test_unreleased")) == ("passed", "failure")
    assert "it was wrong" in run.section("that this target does not have")


def test_a_run_in_which_nothing_applied_is_no_pass(project):
    assert project.write(CASES).run("-k", "later or earlier").status == pytest.ExitCode.NO_TESTS_COLLECTED


def test_under_nox_a_missing_program_fails_the_session(project):
    run = project.write(CASES).run("--under-nox", "-o", "needs=redis", env=NO_PROGRAMS)

    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "This session needs Redis" in run.output
