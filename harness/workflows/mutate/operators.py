"""The operators: each looks at one node of a file, and gives the faults of its sort that can be planted there.

They go by the shape of the code and by words in names, so that they fit any release and any fork.
"""

import ast
import re
from collections.abc import Callable, Iterator

from harness.workflows.mutate.source import Edit, Located, Source

Sites = Iterator[tuple[Located, Edit]]

_AUTH = "open_webui.utils.auth"
_WEAKER = {
    "get_admin_user": "get_verified_user",
    "get_verified_user": "get_current_user",
    "get_human_user": "get_current_user",
}
_LOGGING = re.compile(r"print|(\w+\.)?_*(log|logger|logging)\..*")
_REFUSING = re.compile(r"40[13](?!\d)|PROHIBITED|UNAUTHORIZED|PermissionError|[Aa]ccess denied")
_GUARD = re.compile(r"_?((check|verify|validate|require|ensure)_\w*(access|permission|member)|authorize)\w*")
_CHECK = re.compile(r"(\w*_)?(has|is|can)_\w*(access|permission|grant|owner|member|manager)\w*|can_(read|change)\w*")
_FILTER = re.compile(r"_has_\w*permission\w*|\w*permission_filter|filter_allowed_\w+|get_filtered_\w+")
_PERSON = re.compile(r"(\w+_)?(user|owner|principal)_id")
_ACCOUNT = re.compile(r"(\w*user\w*)(\.|\[.|\.get\(.)role\b.*|user_role")
_WRITE = re.compile(
    r"(db|session)\.(add|add_all|delete|merge|execute|commit)"
    r"|.*\.(write|write_text|write_bytes|unlink|rmtree|h?set|setex|hdel|sadd|srem)|os\.remove"
    r"|([A-Z]\w+|self)\._?(insert|create|add|update|upsert|set|save|delete|remove|revoke|reset|clear|move|toggle)\w*"
    r"|_?(save|store|persist|set|update|upsert|delete|remove)_\w+"
)
_EVENT = re.compile(r"_*((\w+_)?emit|publish|notify|(send|post|schedule)_(webhook|notification)|record_\w*event)\w*")


def _call(node: ast.AST | None) -> ast.Call | None:
    node = node.value if isinstance(node, ast.Await) else node
    return node if isinstance(node, ast.Call) else None


def _name(node: ast.AST | None) -> str:
    """The last word of `a.b`, `a["b"]` or `a.get("b")`, or a plain name."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))):
            return name
        case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(name)), *_]):
            return name
    return ""


def _is_column(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and _name(node.value)[:1].isupper()


def is_logging(node: ast.AST, source: Source) -> bool:
    """A call of a logger, or a condition under which nothing else happens."""
    if isinstance(node, ast.If):
        return all(is_logging(each, source) for each in [*node.body, *node.orelse])
    call = _call(node.value if isinstance(node, ast.Expr) else node)
    return bool(call and _LOGGING.fullmatch(source.of(call.func)))


def _admitting_value(node: ast.AST, source: Source) -> bool | None:
    """If the node asks whether someone owns a thing, has a grant or is an admin: the value that lets them in."""
    match node:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as sign], comparators=[right]):
            sides = left, right
            is_ownership = any(_PERSON.fullmatch(_name(side)) for side in sides)
            is_ownership &= not any(_is_column(side) or isinstance(side, ast.Constant) for side in sides)
            is_role = isinstance(right, ast.Constant) and right.value == "admin" and _ACCOUNT.fullmatch(source.of(left))
            return isinstance(sign, ast.Eq) if is_ownership or is_role else None
    name = _name(call.func) if (call := _call(node)) else ""
    return True if _CHECK.fullmatch(name) and not _FILTER.fullmatch(name) else None


def _holds_for_outsiders(test: ast.expr, source: Source, negated: bool = False) -> bool:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _holds_for_outsiders(operand, source, not negated)
        case ast.BoolOp(values=values):
            return any(_holds_for_outsiders(value, source, negated) for value in values)
    return _admitting_value(test, source) is negated


def role(node: ast.AST, source: Source) -> Sites:
    match node:
        case ast.Call(func=ast.Name(id="Depends"), args=[ast.Name(id="get_scim_auth") as dependency]):
            yield dependency, source.replace(dependency, "lambda: True")
        case ast.Call(func=ast.Name(id="Depends"), args=[ast.Name(id=name) as dependency]) if name in _WEAKER:
            weaker = _WEAKER[name]
            imports = (each for each in source.tree.body if isinstance(each, ast.ImportFrom))
            is_known = any(alias.name == weaker and not alias.asname for each in imports for alias in each.names)
            yield dependency, source.replace(dependency, weaker if is_known else f"{_importing(_AUTH)}.{weaker}")


def _importing(module: str) -> str:
    return f"__import__('importlib').import_module({module!r})"


def refusal(node: ast.AST, source: Source) -> Sites:
    match node:
        case ast.Raise(exc=ast.expr() as error) if _REFUSING.search(source.of(error)):
            yield node, source.replace(node, "pass")
        # Many a refusal is dressed as "not found", and a socket handler or a tool just returns.
        case ast.If(test=test, body=[*_, ast.Raise() | ast.Return() | ast.Continue() as last]):
            if _holds_for_outsiders(test, source):
                yield last, source.replace(last, "pass")
        case ast.Expr(value=value) if (call := _call(value)) and _GUARD.fullmatch(_name(call.func)):
            yield node, source.replace(node, "pass")


def check(node: ast.AST, source: Source) -> Sites:
    if isinstance(node, ast.expr) and (value := _admitting_value(node, source)) is not None:
        yield node, source.replace(node, str(value))


def user_filter(node: ast.AST, source: Source) -> Sites:
    match node:
        # With a column on both sides it would be a join.
        case ast.Compare(left=column, ops=[ast.Eq()], comparators=[other]) if not _is_column(other):
            if _is_column(column) and _PERSON.fullmatch(_name(column)):
                yield node, source.replace(node, "True")
        case ast.Call(func=ast.Attribute(attr="in_", value=column)):
            if _is_column(column) and _PERSON.fullmatch(_name(column)):
                yield node, source.replace(node, "True")
        case ast.Call(func=ast.Attribute(attr="filter_by"), keywords=keywords):
            yield from ((each, source.drop_argument(each)) for each in keywords if _PERSON.fullmatch(each.arg or ""))
        case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=holder)) as key]):
            if "filter" in holder and _PERSON.fullmatch(_name(key)):
                yield node, source.replace(node, "pass")
        # `rows = keep_allowed(rows)`
        case ast.Assign(targets=[kept], value=value) if (call := _call(value)) and _FILTER.fullmatch(_name(call.func)):
            if source.of(kept) in map(source.of, [*call.args, *(each.value for each in call.keywords)]):
                yield node, source.replace(node, "pass")


def condition(node: ast.AST, source: Source) -> Sites:
    tests = node.ifs if isinstance(node, ast.comprehension) else []
    for test in [node.test] if isinstance(node, ast.If | ast.IfExp | ast.While) else tests:
        if not isinstance(test, ast.Constant) and _name(test) != "TYPE_CHECKING":
            yield test, source.replace(test, f"not ({source.of(test)})")


def write(node: ast.AST, source: Source) -> Sites:
    match node:
        case ast.Expr(value=value) if (call := _call(value)) and _WRITE.fullmatch(source.of(call.func)):
            yield node, source.replace(node, "pass")
        # This is how a row is changed.
        case ast.Assign(targets=[ast.Attribute(value=holder)]) if _name(holder) != "self":
            yield node, source.replace(node, "pass")


def event(node: ast.AST, source: Source) -> Sites:
    if isinstance(node, ast.Expr) and (call := _call(node.value)) and _EVENT.fullmatch(_name(call.func)):
        yield node, source.replace(node, "pass")


def field(node: ast.AST, source: Source) -> Sites:
    match node:
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                if key and (edit := source.drop_entry(key, value)):
                    yield key, edit
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str()))]):
            yield node, source.replace(node, "pass")
        case ast.ClassDef(body=body):
            yield from ((each, source.replace(each, "pass")) for each in body if isinstance(each, ast.AnnAssign))


def argument(node: ast.AST, source: Source) -> Sites:
    if isinstance(node, ast.Call):
        yield from ((each, source.drop_argument(each)) for each in node.keywords if each.arg)


# By kind and name.
OPERATORS: dict[str, dict[str, Callable[[ast.AST, Source], Sites]]] = {
    "access": {"role": role, "refusal": refusal, "check": check, "filter": user_filter},
    "logic": {"condition": condition, "write": write, "event": event, "field": field, "argument": argument},
}
