import ast
import subprocess
from functools import cache
from itertools import islice
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.workflows.mutate import copies, faults, scope
from harness.workflows.mutate.operators import OPERATORS
from harness.workflows.mutate.source import Source

NAMES = [name for named in OPERATORS.values() for name in named]
GUARD = "if a.user_id != me.id and not await Grants.has_access(me, a):\n    "
ELSEWHERE = "__import__('importlib').import_module('open_webui.utils.auth')"

CASES = {
    "an admin's route": ("role", "Depends(get_admin_user)", ["Depends(get_verified_user)"]),
    "a weaker role that is not imported": (
        "role",
        "Depends(get_verified_user)",
        [f"Depends({ELSEWHERE}.get_current_user)"],
    ),
    "no role": ("role", "Depends(get_session)", []),
    "by its status": ("refusal", "raise HTTPException(status.HTTP_403_FORBIDDEN)", ["pass"]),
    "dressed as not found": ("refusal", f"{GUARD}raise HTTPException(404)", [f"{GUARD}pass"]),
    "a silent one": ("refusal", f"{GUARD}return", [f"{GUARD}pass"]),
    "one with two signs is one fault": ("refusal", f"{GUARD}raise HTTPException(401)", [f"{GUARD}pass"]),
    "a guard's call": ("refusal", "await check_diary_access(me)", ["pass"]),
    "really not found": ("refusal", "if not a:\n    raise HTTPException(404)", []),
    "a return for the owner": ("refusal", "if a.user_id == me.id:\n    return a", []),
    "ownership": ("check", "x = a.user_id == me.id", ["x = True"]),
    "ownership, negated": ("check", "x = me.id != a['user_id']", ["x = False"]),
    "a grant": ("check", "x = not await Grants.has_access(me)", ["x = not True"]),
    "being an admin": ("check", "x = user.get('role') != 'admin'", ["x = False"]),
    "a message's role": ("check", "x = message.role == 'user'", []),
    "a column": ("filter", "q.where(Diary.user_id == me, b)", ["q.where(True, b)"]),
    "several people": ("filter", "q.where(Diary.user_id.in_(us))", ["q.where(True)"]),
    "a keyword": ("filter", "q.filter_by(id=a, user_id=me)", ["q.filter_by(id=a, )"]),
    "a search's": ("filter", "filter['user_id'] = me", ["pass"]),
    "a helper": ("filter", "rows = await get_filtered_rows(rows, me)", ["pass"]),
    "a join": ("filter", "q.join(User, Diary.user_id == User.id)", []),
    "an if": ("condition", "if a or b:\n    go()", ["if not (a or b):\n    go()"]),
    "after wide characters": ("condition", "x = 'éé' if a else b", ["x = 'éé' if not (a) else b"]),
    "in a comprehension": ("condition", "[a for a in b if a]", ["[a for a in b if not (a)]"]),
    "only for logging": ("condition", "if a:\n    log.info('a' if b else 'c')", []),
    "a commit": ("write", "await db.commit()", ["pass"]),
    "a table's method": ("write", "await Diaries.delete_diary(a)", ["pass"]),
    "a row's attribute": ("write", "row.title = a", ["pass"]),
    "a read": ("write", "await Diaries.get_diary(a)", []),
    "to a socket": ("event", "await sio.emit('a')", ["pass"]),
    "published": ("event", "await publish_event(a)", ["pass"]),
    "a check about events": ("event", "await check_notifications_access(a)", []),
    "entries": ("field", "x = {'a': (1), 'b': f(2), **c}", ["x = {'b': f(2), **c}", "x = {'a': (1), **c}"]),
    "an entry's own lines": ("field", "x = {\n    'a': (\n        1  # )\n    ),\n}", ["x = {\n}"]),
    "set later": ("field", "x['a'] = 1", ["pass"]),
    "of a class": ("field", "class A:\n    a: int", ["class A:\n    pass"]),
    "keywords": ("argument", "f(a, b=(1), c=2)", ["f(a, c=2)", "f(a, b=(1), )"]),
    "of a logger": ("argument", "log.error(a, exc_info=True)", []),
}


def in_a_function(code):
    body = code.replace("\n", "\n    ")
    return f"from open_webui.utils.auth import get_verified_user\nasync def f():\n    {body}\n"


def found_in(text):
    return faults.faults_in("routers/diary.py", Source(text))


@pytest.mark.parametrize(
    "saved_as", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")], ids=["LF", "CRLF"]
)
@pytest.mark.parametrize(("operator", "code", "expected"), CASES.values(), ids=CASES)
def test_an_operator_plants_exactly_these_faults(operator, code, expected, saved_as):
    text = saved_as(in_a_function(code))

    planted = [fault.planted_in(text) for fault in found_in(text) if fault.operator == operator]

    assert planted == [saved_as(in_a_function(each)) for each in expected]


@pytest.fixture(scope="module")
def real(pinned):
    """The faults and the text of a file of the real backend."""
    package = pinned.code.backend / "open_webui"

    @cache
    def of(file):
        source = faults.read(package, file)
        return faults.faults_in(file, source), source

    return SimpleNamespace(files=faults.files_of(package), of=of)


@settings(max_examples=12)
@given(data=st.data(), kind=st.sampled_from(list(OPERATORS)), seed=st.integers())
def test_a_drawn_fault_of_the_real_backend_compiles_and_differs(real, data, kind, seed):
    found, source = real.of(data.draw(st.sampled_from(real.files)))

    for fault in islice(faults.draw(found, kind, seed), 6):
        faulty = fault.planted_in(source.text)

        compile(faulty, fault.file, "exec")
        assert ast.dump(ast.parse(faulty)) != ast.dump(source.tree)


@settings(max_examples=10)
@given(seed=st.integers())
def test_a_seed_draws_each_fault_once_and_always_in_one_order(real, seed):
    found = real.of("routers/notes.py")[0] + real.of("models/notes.py")[0]

    drawn, again, other = (
        [*faults.draw(found, "access", n), *faults.draw(found, "logic", n)] for n in (seed, seed, seed + 1)
    )

    assert drawn == again != other
    assert sorted(fault.id for fault in drawn) == sorted({fault.id for fault in found})
    assert {fault.operator for fault in drawn} == set(NAMES)


PROBED = b'''\
"""About."""
from __future__ import annotations
LIMITS = dict(line=3)
def choose(a, b=dict(line=4)):
    """Kept."""
    def inner(c=dict(line=6)):
        return dict(line=7)
    if a == 1:
        return dict(line=9)
    elif a == dict(line=10):
        return inner()
    return dict(
        line=12,
    )
'''


@pytest.mark.parametrize(
    ("given_value", "expected"), [(1, [4, 9]), ({"line": 10}, [4, 6, 7, 10]), (2, [4, 10, 13])], ids=str
)
def test_a_call_sets_off_the_probes_of_just_the_faults_that_it_reaches(given_value, expected):
    module = {"__probe__": SimpleNamespace(reached={})}
    exec(copies.with_probes(ast.parse(PROBED), 100).replace("import open_webui", "# "), module)

    module["choose"](given_value)

    arguments = [fault for fault in found_in(PROBED) if fault.operator == "argument"]
    reached = [fault.lines.start for fault in arguments if 100 + fault.reached_at in module["__probe__"].reached]
    assert sorted(reached) == expected
    assert [fault.lines.start for fault in arguments if fault.reached_at == faults.WHOLE_FILE] == [3]
    assert (module["__doc__"], module["choose"].__doc__) == ("About.", "Kept.")


FILES = ["models/notes.py", "routers/chats.py", "routers/notes.py"]


@pytest.mark.parametrize(
    "path", ["routers", "routers/", " ./routers", "backend/open_webui/routers", "~/a b/open_webui/routers/"]
)
def test_a_path_may_be_given_from_anywhere(path):
    assert scope.under(FILES, [path]) == FILES[1:]


def test_a_path_that_names_nothing_is_refused():
    with pytest.raises(HarnessError, match="--path routers/note names no file"):
        scope.under(FILES, ["routers/note"])


def test_changed_lines_are_those_of_the_branch_whether_committed_or_not(tmp_path):
    package = tmp_path / "backend" / "open_webui"

    def git(*words):
        subprocess.run(
            ["git", "-C", tmp_path, "-c", "user.name=A", "-c", "user.email=a@example.com", *words], check=True
        )

    def commit(**files):
        for name, text in files.items():
            (package / f"{name}.py").write_text(text)
        git("add", ".")
        git("commit", "-qm", "A change")

    package.mkdir(parents=True)
    git("init", "-qb", "trunk")
    commit(edited="a\nb\nc\n", theirs="a\n")
    git("branch", "patch")
    commit(theirs="b\n")
    git("switch", "-q", "patch")
    commit(edited="a\nB\nc\n")
    (package / "edited.py").write_bytes(b"a\r\nB\r\nc\r\nd\r\n")
    (package / "new.py").write_text("a\n")

    changed = scope.changed_lines(tmp_path, package, ["edited.py", "new.py", "theirs.py"], "trunk")

    assert changed == {"edited.py": {2, 4}, "new.py": {1}}
    with pytest.raises(HarnessError, match="Name a branch, tag or commit"):
        scope.changed_lines(tmp_path, package, [], "no-such-branch")
