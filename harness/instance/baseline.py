"""The state in which a shared server meets each test, and the way back to it."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from harness.errors import SetupError
from harness.fakes.models.openai import MODEL, SECOND_MODEL
from harness.instance.http import Client, ok
from harness.instance.server import Server
from harness.wait import wait_for

OWNER = {"name": "Owner", "email": "owner@example.com", "password": "Owner-password-1"}


def sign_up_owner(anonymous: Client, account: dict[str, str] = OWNER) -> dict[str, Any]:
    """Make the first account, which is the primary admin, and let everyone use two of the provider's models."""
    session: dict[str, Any] = ok(anonymous.post("/api/v1/auths/signup", json=account))
    owner = Client(anonymous.instance, session["token"], "owner")
    everyone = [{"principal_type": "user", "principal_id": "*", "permission": "read"}]
    for model in MODEL, SECOND_MODEL:
        record = {"id": model, "name": model, "meta": {}, "params": {}, "access_grants": everyone}
        ok(owner.post("/api/v1/models/create", json=record))
    return session


def _settings(owner: Client) -> dict[str, str]:
    """As text, since saving a form unchanged can turn "300" into 300, and reorder keys."""
    exported = ok(owner.get("/api/v1/configs/export"))
    return {key: json.dumps(value, sort_keys=True).strip('"') for key, value in exported.items()}


def _accounts(owner: Client) -> set[str]:
    return {account["id"] for account in ok(owner.get("/api/v1/users/all"))["users"]}


def _has_indexed_by_content(server: Server) -> bool:
    """A web page's or a text's collection is named by a hash of it, so a later test could come upon it."""
    if not (file := server.data_dir / "vector_db" / "chroma.sqlite3").exists():
        return False
    with closing(sqlite3.connect(file)) as chroma:
        return bool(chroma.execute("SELECT 1 FROM collections WHERE name NOT GLOB '*[^0-9a-f]*'").fetchone())


@dataclass(frozen=True)
class Baseline:
    settings: Any
    accounts: set[str]
    rows: Any

    @classmethod
    def of(cls, server: Server, owner: Client) -> Baseline:
        return cls(_settings(owner), _accounts(owner), server.database.snapshot())

    def restore(self, server: Server, owner: Client) -> bool:
        """Undo a test in the running server. False if it may have changed what the server holds in memory."""
        if tasks := ok(owner.get("/api/tasks"))["tasks"]:
            for task in tasks:
                owner.post(f"/api/tasks/stop/{task}")
            wait_for(
                lambda: not ok(owner.get("/api/tasks"))["tasks"],
                what="tasks to stop",
                timeout=2,
                error=SetupError,
            )
        if _settings(owner) != self.settings or _has_indexed_by_content(server):
            return False
        # Through the API, so that the server also forgets the modules that it has loaded.
        for function in ok(owner.get("/api/v1/functions/")):
            ok(owner.delete(f"/api/v1/functions/id/{function['id']}/delete"))
        server.database.restore(self.rows)
        shutil.rmtree(server.data_dir / "uploads")
        (server.data_dir / "uploads").mkdir()
        for spoken in server.data_dir.glob("cache/audio/speech/*"):
            spoken.unlink()
        ok(owner.get("/api/models"))  # The server answers chats from the list that it last made.
        return _accounts(owner) == self.accounts  # Trust no restore that the server does not show.
