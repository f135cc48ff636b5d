import pytest


@pytest.fixture(scope="module")
def modules(source_files, open_webui_backend):
    """Migrations are scripts, which alembic loads."""
    paths = [file.relative_to(open_webui_backend).with_suffix("") for file in source_files]
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if "migrations" not in path.parts]


def test_every_module_imports(modules, backend, installed):
    assert "open_webui.routers.chats" in modules

    failures = {name: error for name in modules if (error := backend.ask("import_error", name))}

    # A module that needs a package which is left out on purpose cannot be checked here.
    assert [
        f"{name}: {error}"
        for name, (error, missing) in failures.items()
        if not (missing and installed.is_absent_on_purpose(missing))
    ] == []


def test_the_migrations_have_one_head(backend, open_webui_backend):
    heads = backend.ask("migration_heads", str(open_webui_backend / "open_webui" / "migrations"))

    assert len(heads) == 1, heads
