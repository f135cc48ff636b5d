import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import SetupError
from harness.target.model import Code, Target
from harness.workflows.api_changes import changes
from harness.workflows.api_snapshot import Snapshot
from harness.workflows.contract import judge

TEXT, WHOLE, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def record(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def either(*schemas):
    return {"anyOf": list(schemas)}


def many(schema):
    return {"type": "array", "items": schema}


def named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def api(path="/notes/{id}", *, takes=TEXT, gives=TEXT, status="200", query=None, schemas=None):
    operation = {
        "description": "Some prose",
        "parameters": [{"in": "query", "name": "page", "schema": WHOLE} | query] if query else [],
        "requestBody": {"required": True, "content": {"application/json": {"schema": takes}}},
        "responses": {status: {"description": "Some prose", "content": {"application/json": {"schema": gives}}}},
    }
    return {"paths": {path: {"post": operation}}, "components": {"schemas": schemas or {}}}


def differences(old, new):
    return {change.what: change.breaking for change in changes(Snapshot.of(old), Snapshot.of(new))}


@pytest.mark.parametrize(
    ("before", "after", "breaks_request", "breaks_response"),
    [
        pytest.param(record(a=TEXT, b=TEXT), record(a=TEXT), True, True, id="field gone"),
        pytest.param(record(a=TEXT), record(a=TEXT, b=TEXT), False, False, id="optional field added"),
        pytest.param(record(a=TEXT), record("b", a=TEXT, b=TEXT), True, False, id="required field added"),
        pytest.param(record(a=TEXT), record("a", a=TEXT), True, False, id="field now required"),
        pytest.param(record("a", a=TEXT), record(a=TEXT), False, True, id="field now optional"),
        pytest.param(record(a=TEXT), {"type": "object"}, False, True, id="fields no longer described"),
        pytest.param(TEXT, either(TEXT, NULL), False, True, id="now nullable"),
        pytest.param(TEXT, WHOLE, True, True, id="another type"),
        pytest.param(NUMBER, WHOLE, True, False, id="whole numbers only"),
        pytest.param({}, record(a=TEXT), True, False, id="now typed"),
        pytest.param(TEXT | {"enum": ["a"]}, TEXT | {"enum": ["a", "b"]}, False, True, id="one more value"),
        pytest.param(TEXT, TEXT | {"const": "a"}, True, False, id="only one value"),
        pytest.param(TEXT | {"maxLength": 9}, TEXT | {"maxLength": 5}, True, False, id="shorter"),
        pytest.param(WHOLE | {"minimum": 1}, WHOLE | {"minimum": 0}, False, True, id="lower minimum"),
        pytest.param(TEXT, TEXT | {"pattern": "^a"}, True, False, id="a pattern"),
        pytest.param(many(record(a=TEXT)), many(record(a=WHOLE)), True, True, id="deep in a list"),
        pytest.param(
            record("a", a=TEXT), either(record("a", a=TEXT), record("b", b=TEXT)), False, True, id="a second form"
        ),
    ],
)
def test_a_change_of_shape_is_judged_by_the_way_the_data_goes(before, after, breaks_request, breaks_response):
    in_request = differences(api(takes=before), api(takes=after))
    in_response = differences(api(gives=before), api(gives=after))

    assert (max(in_request.values()), max(in_response.values())) == (breaks_request, breaks_response)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        pytest.param({"paths": {}}, {"the operation is gone": True}, id="gone"),
        pytest.param(
            api("/v2/notes/{id}"), {"the operation seems to have moved to POST /v2/notes/{id}": True}, id="moved"
        ),
        pytest.param(
            api("/v2/notes/{id}", takes=WHOLE),
            {"the operation is gone": True, "the operation is new": False},
            id="replaced",
        ),
        pytest.param(api("/notes/{key}"), {"the path is now written POST /notes/{key}": False}, id="parameter renamed"),
        pytest.param(api(status="201"), {"status 200 is gone": True, "status 201 is new": False}, id="status"),
        pytest.param(api(query={"required": False}), {"request: query page is new": False}, id="optional query"),
        pytest.param(api(query={"required": True}), {"request: query page is new and required": True}, id="query"),
        pytest.param(api(gives=named("Text"), schemas={"Text": TEXT}), {}, id="schema given a name"),
    ],
)
def test_a_change_of_an_operation_is_named(new, expected):
    assert differences(api(), new) == expected


def test_a_change_in_a_recursive_schema_is_found_once():
    old, new = (
        api(gives=named("Tree"), schemas={"Tree": record(leaf=leaf, below=many(named("Tree")))})
        for leaf in (TEXT, WHOLE)
    )

    assert differences(old, new) == {"response: Tree.leaf was string, and is now integer": True}


shapes = st.recursive(
    st.sampled_from([{}, TEXT, WHOLE, NULL, TEXT | {"enum": ["a|b", "#"]}, named("A"), named("B")]),
    lambda inner: st.one_of(
        inner.map(many),
        st.builds(either, inner, inner),
        st.dictionaries(st.sampled_from(["a", "a?", 'é"\n']), inner).map(lambda fields: record("a", **fields)),
    ),
    max_leaves=5,
)
apis = st.builds(api, takes=shapes, gives=shapes, schemas=st.fixed_dictionaries({"A": shapes, "B": shapes}))


@given(apis)
def test_a_stored_snapshot_opens_whole_and_differs_in_nothing(description):
    text = Snapshot.of(description).text()

    opened = Snapshot.model_validate_json(text)

    assert opened == Snapshot.of(description)
    assert changes(opened, Snapshot.of(description)) == {}
    assert "prose" not in text
    assert len(text.splitlines()) == 5 + len(opened.operations) + len(opened.schemas)


@given(shapes, shapes, shapes)
def test_taking_more_and_giving_less_breaks_nobody(shape, extra, schema):
    schemas = {"A": schema, "B": record(again=named("A"))}
    old = api(takes=shape, gives=either(shape, extra), schemas=schemas)
    new = api(takes=either(shape, extra), gives=shape, schemas=schemas)

    assert not any(differences(old, new).values())


def target(version, *, is_release):
    code = Code(description="", version=version, backend=".", requirements="", is_release=is_release)
    return Target(code=code, python="python", version=version, ahead=False, chosen_by="")


@pytest.fixture
def folder(tmp_path):
    """Saved as on Windows. In the order of text, 0.9.6 would come last."""
    for version, description in {"0.9.6": api("/old"), "0.10.0": api(), "0.11.0": api("/later")}.items():
        (tmp_path / f"{version}.json").write_text(Snapshot.of(description).text(), "utf-8-sig", newline="\r\n")
    return tmp_path


@pytest.mark.parametrize(
    ("version", "is_release", "addition_holds"),
    [("0.10.0", True, False), ("0.10.0", False, True), ("0.10.5", True, True)],
    ids=["its own release", "a checkout", "a later release"],
)
def test_an_addition_fails_only_on_the_release_of_the_snapshot(folder, version, is_release, addition_holds):
    descriptions = api(), api(query={"required": False}), api(query={"required": True})

    verdicts = [judge(target(version, is_release=is_release), each, folder).holds for each in descriptions]

    assert verdicts == [True, addition_holds, False]


@pytest.mark.parametrize("text", ["", "{}", json.dumps({"format": 2, "operations": {}, "schemas": {}})])
def test_a_snapshot_that_cannot_be_read_gives_no_verdict(folder, text):
    (folder / "0.10.0.json").write_text(text)

    with pytest.raises(SetupError, match="is no snapshot of format 1"):
        judge(target("0.10.0", is_release=True), api(), folder)


def test_a_target_older_than_every_snapshot_gives_no_verdict(folder):
    with pytest.raises(SetupError, match="has no snapshot"):
        judge(target("0.9.5", is_release=True), api(), folder)
