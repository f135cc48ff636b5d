"""Files and their vectors, the things of the workspace, plugins, and what a person keeps for themselves."""

from harness.client import (
    automations,
    calendar,
    files,
    functions,
    knowledge,
    memories,
    models,
    notes,
    prompts,
    retrieval,
    skills,
    tools,
)
from harness.fakes.models.openai import MODEL
from harness.upgrade.manifest import checksum
from harness.upgrade.seeding.people import AWKWARD, Seeding

BEES = "Bees make honey in summer"
_TRAINS = "Trains leave the station hourly"
_VALVES = """from pydantic import BaseModel

class {}:
    class Valves(BaseModel):
        word: str = "default"

    class UserValves(BaseModel):
        word: str = "default"

    def __init__(self):
        self.valves = self.Valves()
"""
_TOOL = f'''{_VALVES.format("Tools")}
    def words(self, __user__: dict) -> str:
        """Say the words."""
        return self.valves.word + " and " + __user__["valves"].word
'''
_PIPE = f"""{_VALVES.format("Pipe")}
    def pipe(self, body: dict, __user__: dict) -> str:
        return self.valves.word + " and " + __user__["valves"].word
"""


def documents(seed: Seeding) -> None:
    author, outsider, both = seed.author, [seed.outsider], [seed.author, seed.member]
    content = bytes(range(256))
    binary = files.upload(author, "all bytes ü.bin", content, process=False)
    seed.private("files", "a file's name", binary.url, {"filename": binary.name, "meta": {"size": 256}})
    seed.private("files", "a file's bytes", f"{binary.url}/content", checksum(content))

    bees, trains = files.upload(author, "bees.txt", BEES), files.upload(author, "trains.txt", _TRAINS)
    base = knowledge.create(author, "Handbook", description=AWKWARD, files=[bees, trains], **seed.sharing)
    seed.manifest.ids["knowledge"] = base.id
    seed.shared("knowledge", "a knowledge base", base.url, {"name": "Handbook", "description": AWKWARD})
    listed = {"items": [{"filename": "bees.txt"}, {"filename": "trains.txt"}]}
    seed.fact("knowledge", "its files", f"{base.url}/files", listed, both, outsider)
    seed.fact("files", "extracted text", f"{bees.url}/data/content", {"content": BEES}, both, outsider)
    for query, passage in ("honey bees", BEES), ("station trains", _TRAINS):
        form, found = {"collection_name": base.id, "query": query, "k": 1}, {"documents": [[passage]]}
        seed.fact("retrieval", f"a search for {query}", f"{retrieval.URL}/query/doc", found, both, outsider, form)
    form = {"collection_name": bees.collection, "query": "honey"}
    seed.fact("retrieval", "a file's passages", f"{retrieval.URL}/query/doc", {"documents": [[BEES]]}, form=form)


def workspace(seed: Seeding) -> None:
    author = seed.author
    params = {"system": "Answer as a pirate", "temperature": 0.25}
    meta = {"description": AWKWARD, "tags": [{"name": "sea"}], "capabilities": {"vision": False}}
    preset = models.create(author, "Pirate", id="pirate", params=params, meta=meta, **seed.sharing)
    seed.shared("models", "a preset", preset.url, {"base_model_id": MODEL, "params": params, "meta": meta})

    prompt = prompts.create(author, "First wording", "Summary", command="summary", **seed.sharing)
    seed.post(author, f"{prompt.url}/update", prompt.form(AWKWARD, commit_message="Reword"))
    seed.shared("prompts", "a prompt", prompt.url, {"command": "summary", "content": AWKWARD})
    versions = [{"snapshot": {"content": text}} for text in (AWKWARD, "First wording")]
    seed.fact("prompts", "its versions", f"{prompt.url}/history", versions, outsiders=[seed.outsider])

    skill = skills.create(author, AWKWARD, "Rhyming", **seed.sharing)
    seed.shared("skills", "a skill", skill.url, {"name": "Rhyming", "content": AWKWARD})

    note = notes.create(author, "Packing list", "Tent and torch", **seed.sharing)
    seed.manifest.ids["note"] = note.id
    seed.post(author, f"{note.url}/pin")
    seed.shared("notes", "a note", note.url, {"title": "Packing list", "data": {"content": {"md": "Tent and torch"}}})
    seed.fact("notes", "the pinned notes", "/api/v1/notes/pinned", [{"id": note.id}])
    diary = notes.create(author, "Diary", AWKWARD)
    seed.private("notes", "a private note", diary.url, {"data": {"content": {"md": AWKWARD}}})


def plugins(seed: Seeding) -> None:
    owner = seed.owner
    tool = tools.create(seed.author, _TOOL, "Words", **seed.sharing)
    seed.shared("tools", "a tool", tool.url, {"name": "Words", "content": _TOOL})
    pipe = functions.create(owner, _PIPE, "Parrot")
    switched_off = functions.create(owner, _VALVES.format("Filter"), "Dormant", active=False)
    for function, kind, is_active in (pipe, "pipe", True), (switched_off, "filter", False):
        stored = {"name": function.name, "type": kind, "is_active": is_active}
        seed.fact("functions", f"a {kind}", function.url, stored, [owner], [seed.author])
    seed.manifest.ids |= {"tool": tool.id, "pipe": pipe.id}
    for kind, url in ("tools", tool.url), ("functions", pipe.url):
        for what, path, word in ("valves", "valves", "common"), ("user valves", "valves/user", "personal"):
            seed.post(owner, f"{url}/{path}/update", {"word": word})
            seed.fact(kind, what, f"{url}/{path}", {"word": word}, [owner], [seed.outsider] if path == "valves" else [])


def personal(seed: Seeding) -> None:
    author, texts = seed.author, ["Likes green tea", "Lives near the harbour"]
    for text in texts:
        memories.add(author, text)
    seed.fact("memories", "their memories", f"{memories.URL}/", [{"content": text} for text in texts])
    seed.fact("memories", "no memories", f"{memories.URL}/", [], [seed.outsider])
    form = {"content": "green tea", "k": 1}
    seed.fact("retrieval", "a search of memories", f"{memories.URL}/query", {"documents": [texts[:1]]}, form=form)

    automation = automations.create(author, "Morning news", AWKWARD)
    stored = {"name": "Morning news", "is_active": True, "data": {"prompt": AWKWARD, "model_id": MODEL}}
    seed.private("automations", "an automation", automation.url, stored)

    event = calendar.create(author, "Garden").add(author, "Sow beans", "2040-03-05 09:00", rrule="FREQ=WEEKLY")
    planned = {"title": "Sow beans", "start_at": calendar.nanoseconds("2040-03-05 09:00"), "rrule": "FREQ=WEEKLY"}
    seed.private("calendars", "an event", event.url, planned)
