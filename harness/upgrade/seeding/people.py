"""The accounts, their group and the global settings, and the notebook in which all seeding writes its facts."""

from collections.abc import Iterable
from typing import Any

from harness.client import actors, config, groups
from harness.client.actors import Actor
from harness.errors import SetupError
from harness.instance.http import ok
from harness.instance.instance import Instance
from harness.upgrade.manifest import Account, Fact, Manifest
from harness.upgrade.storage import Storage
from harness.wait import wait_for

# Text that a careless migration would break: quotes, escapes, placeholders and other scripts.
AWKWARD = 'It\'s "100%" \\n C:\\temp; :name ? -- <b> Grüße 日本語 עברית 🎉'
_PERMISSIONS = [
    *(f"workspace.{thing}" for thing in ("models", "knowledge", "prompts", "tools", "skills")),
    *(f"sharing.{thing}" for thing in ("models", "knowledge", "prompts", "tools", "skills", "notes")),
    "features.api_keys",
    "features.automations",
]


class Seeding:
    """The author owns most things. The member reads them through a group, and the editor writes by name."""

    def __init__(self, instance: Instance, manifest: Manifest) -> None:
        self.manifest = manifest
        self.owner = actors.owner_of(instance)
        self.author, self.member, self.editor, self.outsider = (
            actors.create(instance, name=name, email=f"{name.lower()}@example.com", password=f"{name}-pässword-1")
            for name in ("Author", "Member", "Editor", "Outsider")
        )
        self.pending = actors.create(instance, "pending", name="Pending", email="pending@example.com")
        for person in self.owner, self.author, self.member, self.editor, self.outsider, self.pending:
            manifest.accounts[person.name] = Account.model_validate(person, from_attributes=True)
        self.makers = groups.create(self.owner, "Makers", members=[self.author], permissions=_PERMISSIONS)
        self.team = groups.create(self.owner, "Team", members=[self.author, self.member], description=AWKWARD)
        self.sharing: dict[str, Any] = {"readers": [self.team], "writers": [self.editor]}

    def post(self, person: Actor, url: str, form: Any = None) -> Any:
        return ok(person.client().post(url, json=form))

    def fact(
        self,
        kind: str,
        what: str,
        url: str,
        expected: Any,
        readers: Iterable[Actor] = (),
        outsiders: Iterable[Actor] = (),
        form: Any = None,
    ) -> None:
        """The reader is the author, unless others are named."""
        names = [person.name for person in readers] or [self.author.name]
        refused = [person.name for person in outsiders]
        fact = Fact(kind=kind, what=what, url=url, form=form, expected=expected, readers=names, outsiders=refused)
        self.manifest.facts.append(fact)

    def private(self, kind: str, what: str, url: str, expected: Any) -> None:
        self.fact(kind, what, url, expected, outsiders=[self.member, self.outsider])

    def shared(self, kind: str, what: str, url: str, expected: dict[str, Any]) -> None:
        """For a thing that was made with `sharing`."""
        self.fact(kind, what, url, expected | {"write_access": True}, [self.author, self.editor], [self.outsider])
        self.fact(kind, f"{what}, read-only", url, {"write_access": False}, [self.member])


def settings(seed: Seeding) -> None:
    owner = seed.owner
    changes: dict[str, dict[str, Any]] = {
        "admin": {"ENABLE_CHANNELS": True, "ENABLE_API_KEYS": True, "DEFAULT_USER_ROLE": "user"},
        "retrieval": {"CHUNK_SIZE": 777, "TOP_K": 4, "web": {"WEB_SEARCH_RESULT_COUNT": 7}},
        "tasks": {"TITLE_GENERATION_PROMPT_TEMPLATE": AWKWARD, "ENABLE_TAGS_GENERATION": False},
        "openai": {"OPENAI_API_CONFIGS": {"0": {"enable": True, "tags": [{"name": "old"}]}}},
        "models": {"DEFAULT_MODEL_PARAMS": {"seed": 42}},
        "permissions": {"chat": {"delete": False}},
    }
    for section, values in changes.items():
        config.change(owner.client(), section, **values)
        refused = [] if section == "tasks" else [seed.author]  # The web client reads that one for everyone.
        seed.fact("settings", f"the section {section}", config.SECTIONS[section].read, values, [owner], refused)


def accounts(seed: Seeding) -> None:
    author = seed.author
    profile = {"name": "Author", "bio": AWKWARD, "date_of_birth": "1990-02-28"}
    seed.post(author, "/api/v1/auths/update/profile", profile | {"profile_image_url": "/user.png"})
    seed.fact("accounts", "a profile", "/api/v1/auths/", profile)
    preferences = {"ui": {"widescreenMode": True, "pinnedModels": ["second"], "title": {"auto": False}}}
    seed.post(author, "/api/v1/users/user/settings/update", preferences)
    seed.fact("accounts", "preferences", "/api/v1/users/user/settings", preferences)
    key = seed.manifest.ids["api key"] = seed.post(author, "/api/v1/auths/api_key")["api_key"]
    seed.fact("accounts", "an API key", "/api/v1/auths/api_key", {"api_key": key}, outsiders=[seed.outsider])
    for role, people in {"admin": [seed.owner], "user": [author, seed.outsider], "pending": [seed.pending]}.items():
        for person in people:
            session = {"id": person.id, "email": person.email, "role": role}
            seed.fact("accounts", "their own session", "/api/v1/auths/", session, [person])
    seed.fact("accounts", "an empty chat list", "/api/v1/chats/", [], [seed.outsider], [seed.pending])

    team = {"name": "Team", "description": AWKWARD, "user_ids": [author.id, seed.member.id]}
    seed.fact("groups", "a group", f"{seed.team.url}/export", team, [seed.owner], [author])
    seed.fact("groups", "their groups", "/api/v1/users/groups", [{"name": "Team"}, {"name": "Makers"}])
    for person, may in (author, True), (seed.member, False):
        permissions = {"workspace": {"models": may}, "chat": {"delete": False}}
        seed.fact("groups", f"the permissions of {person.name}", "/api/v1/users/permissions", permissions, [person])


def banner(seed: Seeding, storage: Storage) -> None:
    """Comes last. 0.9.6 writes all settings in the background for each one that changes, and an early write can
    land after a late one. This one is alone, and so stores them all.
    """
    notice = {"id": "notice", "type": "info", "content": "Closed on Sunday", "dismissible": True, "timestamp": 1}
    config.write(seed.owner.client(), "banners", [notice])
    seed.fact("settings", "the banner", config.SECTIONS["banners"].read, [notice], [seed.outsider])
    wait_for(
        lambda: "Closed on Sunday" in str(list(storage.rows("SELECT * FROM config"))),
        what="the banner to be stored",
        error=SetupError,
    )
