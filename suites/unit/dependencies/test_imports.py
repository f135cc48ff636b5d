import pytest
from audit.packages import pins_in

# Each has a case of its own, and the other audits pass over it.
UNDECLARED = {
    "tencentcloud": "Sougou search needs Tencent Cloud's SDK, which no list of requirements names",
}


@pytest.fixture(scope="module")
def third_party(imports, backend):
    provided = {"open_webui", *backend.ask("read", "sys", "stdlib_module_names")}
    return [each for each in imports if each.top not in provided]


@pytest.fixture(scope="module")
def audited(third_party):
    return [each for each in third_party if each.top not in UNDECLARED]


@pytest.fixture(scope="module")
def requirements(target, installed):
    return pins_in("\n".join([target.code.requirements, *installed.offered]))


def undeclared(imports, requirements, installed):
    brought = installed.brought_by(requirements)
    return [
        str(each)
        for each in imports
        if not each.optional and brought.isdisjoint(installed.owners(each.dotted) or [installed.left_out(each.dotted)])
    ]


def broken(imports, backend):
    return [f"{each}: {error[0]}" for each in imports if (error := backend.ask("import_error", each.module, each.name))]


def test_every_imported_package_is_declared(audited, requirements, installed):
    assert "fastapi" in {each.top for each in audited}

    assert undeclared(audited, requirements, installed) == []


@pytest.mark.parametrize(
    "top", [pytest.param(top, marks=pytest.mark.known_bug(why)) for top, why in UNDECLARED.items()]
)
def test_the_package_of_an_offered_feature_is_declared(top, imports, requirements, installed):
    assert undeclared([each for each in imports if each.top == top], requirements, installed) == []


@pytest.mark.depcheck
def test_every_imported_name_exists_in_the_pinned_package(audited, installed, backend):
    expected = [each for each in audited if installed.owners(each.dotted)]
    assert "fastapi.FastAPI" in {each.dotted for each in expected}

    assert broken(expected, backend) == []


def test_a_plain_pip_install_has_all_that_start_up_imports(third_party, installed, backend, package_requirements):
    executed = backend.ask("start_up")

    at_start = [each for each in third_party if (str(each.file), each.line) in executed]

    assert {"fastapi", "alembic"} <= {each.top for each in at_start}
    assert undeclared(at_start, package_requirements, installed) == []
