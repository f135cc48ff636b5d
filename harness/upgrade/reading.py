"""Reading a server as each of its accounts. Lists are read by everyone, and each thing by the first who lists it."""

import hashlib
import itertools
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx
from joserfc import jwt
from joserfc.jwk import OctKey

from harness.instance.http import MAY_BE_MISSING, Client
from harness.instance.instance import Instance
from harness.upgrade.storage import Storage, quoted
from harness.upgrade.survey import Survey, leaves

_TIMEOUT = 600
_PAGE = 100


@dataclass(frozen=True)
class Kind:
    name: str
    # Where an account finds them. With none, the database says who owns which.
    listing: str | None
    # The stored fields, less those that a release works out as it answers.
    fields: str
    # Where one is read, unless the listing has it whole.
    detail: str | None = None
    table: str | None = None
    for_admins: bool = False
    is_plugin: bool = False


_MODEL = "name user_id base_model_id params meta is_active"
_KINDS = (
    Kind("group", "groups/", "name description permissions data user_ids", "groups/id/{}/export", for_admins=True),
    Kind("folder", "folders/", "name parent_id data meta", "folders/{}"),
    Kind("tag", "chats/all/tags", "name"),
    Kind("file", None, "filename hash data meta", "files/{}", table="file"),
    Kind("knowledge base", "knowledge/", "name user_id description meta", "knowledge/{}", table="knowledge"),
    Kind("note", "notes/", "title user_id data meta", "notes/{}"),
    Kind("channel", "channels/", "name type description is_private", "channels/{}"),
    Kind("model", "models/list", _MODEL, "models/model?id={}", table="model"),
    Kind("base model", "models/base", _MODEL, for_admins=True),
    Kind("prompt", "prompts/", "name user_id command content data meta tags is_active"),
    Kind("skill", "skills/list", "name user_id description content is_active", "skills/id/{}", table="skill"),
    Kind("tool", "tools/list", "name user_id content specs", "tools/id/{}", is_plugin=True),
    Kind(
        "function",
        "functions/",
        "name type content is_active is_global",
        "functions/id/{}",
        is_plugin=True,
        for_admins=True,
    ),
    Kind("memory", "memories/", "content"),
    Kind("rating", "evaluations/feedbacks/all/export", "user_id type data meta snapshot", for_admins=True),
    Kind("automation", None, "name data is_active", "automations/{}", table="automation"),
    Kind("calendar", "calendars/", "name color data"),
    Kind(
        "event",
        None,
        "title description start_at end_at rrule location calendar_id",
        "calendars/events/{}",
        table="calendar_event",
    ),
)
_ACCOUNT = "name email role bio gender date_of_birth profile_image_url"
_CHAT = "title chat archived pinned folder_id share_id meta created_at updated_at"
_MESSAGE = "content user_id parent_id reply_to_id is_pinned reactions created_at"
# Settings that a later release stores under another key.
_RENAMED = {
    "rag.web.": "web.",
    "rag.openai_api_base_url": "rag.openai.api_base_url",
    "rag.openai_api_key": "rag.openai.api_key",
    "rag.ollama.url": "rag.ollama.base_url",
    "rag.ollama.key": "rag.ollama.api_key",
}


class Readers:
    """A session for each account of a storage as it is now, to be used before an upgrade and after it."""

    def __init__(self, storage: Storage, secret_key: str) -> None:
        tables, key = storage.tables(), OctKey.import_key(secret_key)
        stamps = {}
        if "session_stamp" in tables["auth"]:
            stamps = dict(storage.rows("SELECT id, session_stamp FROM auth"))
        # Admins go first, since they are shown the most of a thing.
        self.tokens = {
            id_: jwt.encode(
                {"alg": "HS256"}, {"id": id_, "iat": int(time.time()), "session_stamp": stamps.get(id_)}, key
            )
            for (id_,) in storage.rows("""SELECT id FROM "user" ORDER BY role <> 'admin', created_at, id""")
        }
        # The ids in a table, by their owner.
        self.owned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for table in {"chat", *(kind.table for kind in _KINDS if kind.table)} & tables.keys():
            for owner, id_ in storage.rows(f"SELECT user_id, id FROM {quoted(table)} ORDER BY id"):
                self.owned[table][owner].append(id_)
        # A chat that is opened looks a little different from one that is exported, so each is read alike twice.
        self.opened = {ids[0] for ids in self.owned["chat"].values()}

    def survey(self, instance: Instance) -> Survey:
        survey = Survey()
        for account, token in self.tokens.items():
            with instance.client(token) as client:
                client.timeout = _TIMEOUT
                _Reading(self, survey, account, client).read()
        return survey


def _part(thing: Any, fields: str) -> dict[str, Any]:
    return {name: thing.get(name) for name in fields.split()}


def _grants(grants: Any) -> str:
    """As one value, so that a grant more is a change too."""
    return str(sorted((each["principal_type"], each["principal_id"], each["permission"]) for each in grants or ()))


@dataclass
class _Reading:
    readers: Readers
    survey: Survey
    account: str
    client: Client

    def read(self) -> None:
        if not (session := self._get("auths/")):
            return
        own = {"preferences": self._get("users/user/settings"), "API key": self._get("auths/api_key")}
        own["permissions"] = session.get("permissions")
        self.survey.keep(("account", self.account), _part(session, _ACCOUNT) | own)
        if session["role"] == "admin":
            self._settings()
        self._chats()
        for kind in _KINDS:
            if session["role"] == "admin" or not kind.for_admins:
                self._all_of(kind)

    def _request(self, path: str, id_: str = "", **params: Any) -> httpx.Response:
        url = f"/api/v1/{path.format(quote(id_, safe=''))}"
        return self.client.get(url, params=params or None, extensions=MAY_BE_MISSING)

    def _get(self, path: str, id_: str = "", **params: Any) -> Any:
        """None for whatever is refused or fails. If that is new, the thing counts as lost."""
        response = self._request(path, id_, **params)
        return response.json() if response.is_success and "json" in response.headers["content-type"] else None

    def _listed(self, kind: Kind) -> list[Any]:
        owned = self.readers.owned[kind.table or ""]
        if not kind.listing:
            return [{"id": id_} for id_ in owned.get(self.account, ())]
        if not isinstance(page := self._get(kind.listing), dict):
            return page or []
        found: dict[str, Any] = {}
        total, numbers = page["total"], itertools.count(2)
        while page and page["items"]:
            found |= {item["id"]: item for item in page["items"]}
            page = self._get(kind.listing, page=next(numbers)) if len(found) < total else None
        # Pages are cut from an order that has ties, so a thing can fall between two.
        missed = [id_ for ids in owned.values() for id_ in ids if id_ not in found] if len(found) < total else []
        asked = (self._get(kind.detail or "", id_) for id_ in missed)
        # A base model shares its table with the presets, but is not in their list.
        return [*found.values(), *(thing for thing in asked if thing and thing.get("base_model_id", True))]

    def _all_of(self, kind: Kind) -> None:
        for item in self._listed(kind):
            id_ = item["id"]
            key = kind.name, f"{self.account}/{id_}" if kind.name == "tag" else id_
            self.survey.readers[key][self.account] = bool(item.get("write_access")) and bool(kind.detail)
            if key not in self.survey.things and (fields := self._fields(kind, item)):
                self.survey.keep(key, fields)

    def _fields(self, kind: Kind, item: Any) -> dict[str, Any] | None:
        id_ = item["id"]
        fields: dict[str, Any] = {}
        if kind.is_plugin:  # First, since a plugin that does not load is switched off.
            fields["ability to load"] = self._request(f"{kind.detail}/valves/spec", id_).is_success or None
            fields["valves"] = self._get(f"{kind.detail}/valves", id_)
        if not (thing := self._get(kind.detail, id_) if kind.detail else item):
            return None
        if "access_grants" in thing:
            fields["grants"] = _grants(thing["access_grants"])
        if kind.name == "file":
            fields["bytes"] = self._download(id_)
        elif kind.name == "knowledge base":
            files = self._get("knowledge/{}/files", id_, limit=10**6) or {"items": []}
            fields["files"] = [file["id"] for file in files["items"]]
        elif kind.name == "channel":
            self._messages(f"channels/{quote(id_, safe='')}/messages")
        return _part(thing, kind.fields) | fields

    def _download(self, file: str) -> str | None:
        with self.client.stream("GET", f"/api/v1/files/{quote(file, safe='')}/content") as response:
            checksum = hashlib.sha256()
            for chunk in response.iter_bytes():
                checksum.update(chunk)
            return checksum.hexdigest() if response.is_success else None

    def _messages(self, path: str) -> None:
        for skip in itertools.count(0, _PAGE):
            page = self._get(path, skip=skip, limit=_PAGE) or []
            for message in page:
                if (key := ("channel message", message["id"])) not in self.survey.things:
                    self.survey.keep(key, _part(message, _MESSAGE))
                    if message.get("reply_count") and not path.endswith("/thread"):
                        self._messages(f"{path}/{quote(message['id'], safe='')}/thread")
            if len(page) < _PAGE:
                return

    def _chats(self) -> None:
        for chat in self._get("chats/", include_pinned=True, include_folders=True) or ():
            self.survey.readers["chat", chat["id"]][self.account] = True
        for chat in self._exported_chats():
            self._chat(chat)
        for id_ in self.readers.owned["chat"].get(self.account, ()):
            if id_ in self.readers.opened or ("chat", id_) not in self.survey.things:
                self.readers.opened.add(id_)
                self.survey.things.pop(("chat", id_), None)
                if chat := self._get("chats/{}", id_):
                    self._chat(chat)

    def _exported_chats(self) -> Iterator[Any]:
        with self.client.stream("GET", "/api/v1/chats/all") as response:
            if not response.is_success:
                return
            # Not `iter_lines`, which also ends a line at characters that JSON leaves unescaped.
            pending = bytearray()
            for chunk in response.iter_bytes():
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    yield json.loads(pending + end)
                    pending.clear()
                pending += rest

    def _chat(self, chat: Any) -> None:
        self.survey.keep(("chat", chat["id"]), _part(chat, _CHAT))
        if chat.get("share_id") and (shared := self._get("chats/share/{}", chat["share_id"])):
            grants = _grants(self._get("chats/shared/{}/access", chat["id"]))
            self.survey.keep(("share link of chat", chat["id"]), _part(shared, "title chat") | {"grants": grants})

    def _settings(self) -> None:
        """By the first two parts of their key, since a later part may be an address with a password."""
        settings = defaultdict(list)
        for path, value in leaves(self._get("configs/export")):
            key = path.removeprefix(".")
            key = next((new + key.removeprefix(old) for old, new in _RENAMED.items() if key.startswith(old)), key)
            # Unless the environment says otherwise, single sign-on is set there and not in the database.
            if not key.startswith("oauth."):
                settings[".".join(key.partition("[")[0].split(".")[:2])].append(f"{key}={value}")
        for name, values in settings.items():
            self.survey.keep(("setting", name), {"value": values})
