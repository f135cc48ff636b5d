"""The commands with which a model reads knowledge bases as if they were folders."""

import re

import pytest

from harness.client import actors, files, groups, knowledge, models, notes

LEEK = "leek\nsalt\nwater\nSalt again"


class Kitchen:
    """A knowledge base with intro.txt, soups/leek.md and soups/cold/pea.txt, shared with a reader's group."""

    def __init__(self, server, use_tools):
        self.owner, self.reader = actors.owner_of(server), actors.create(server)
        self._use_tools, self._names = use_tools, {}
        cooks = groups.create(self.owner, members=[self.reader])
        self.base = self.named(knowledge.create(self.owner, "Kitchen", description="Recipes", readers=[cooks]))
        soups = self.base.make_directory(self.owner, "soups")
        cold = self.base.make_directory(self.owner, "cold", soups)
        self.base.add(self.owner, self.upload("intro.txt", "Welcome"))
        self.leek = self.base.add(self.owner, self.upload("leek.md", LEEK), soups)
        self.base.add(self.owner, self.upload("pea.txt", "peas and mint"), cold)

    def named(self, thing):
        self._names[thing.id] = f"<{thing.name}>"
        return thing

    def upload(self, name, text):
        return self.named(files.upload(self.owner, name, text))

    def run(self, person, commands, **options):
        """Each command's output, in which an id reads <name of its thing> and a date reads DATE."""
        outputs = self._use_tools(person, *(("kb_exec", {"command": each}) for each in commands), **options)
        return dict(zip(commands, map(self._readable, outputs), strict=True))

    def _readable(self, output):
        for id_, name in self._names.items():
            output = output.replace(id_, name)
        return re.sub(r"\d{4}-\d\d-\d\d", "DATE", re.sub(r" \d\d:\d\d:\d\d UTC", "", output))


@pytest.fixture
def kitchen(shell_server, use_tools):
    return Kitchen(shell_server, use_tools)


HEADER = "Knowledge Base: Kitchen (<Kitchen>)\n  Recipes\n"
TREE = (
    f"{HEADER}  ├── 📁 soups/\n  │   ├── 📁 cold/\n  │   │   └── pea.txt\n  │   └── leek.md\n  └── intro.txt\n"
    "\n  2 directories, 3 files"
)
LISTING = {
    "ls": f"{HEADER}  📁 soups/\n  <intro.txt>  intro.txt  7 bytes  DATE",
    "ls soups/": f"{HEADER}  Path: soups/\n  📁 cold/\n  <leek.md>  leek.md  26 bytes  DATE",
    "ls breads": f"{HEADER}  Directory not found: breads",
    "tree": TREE,
    "tree soups/cold": f"{HEADER}  soups/cold/\n  └── pea.txt\n\n  2 directories, 3 files",
    "tree breads": f"{HEADER}  Directory not found: breads",
    "find '*.md'": "<leek.md>  leek.md (Kitchen)",
    "find soups/ '*.txt'": "<pea.txt>  pea.txt (Kitchen)",
    "find soups/cold '*.md'": 'No files matching "*.md" under "soups/cold/"',
}
READING = {
    "cat leek.md": LEEK,
    "cat -n soups/cold/pea.txt": "1: peas and mint",
    "cat soups/pea.txt": "File not found: soups/pea.txt",
    "head leek.md": LEEK,
    "head -1 leek.md": "leek\n[showing 1 of 4 lines]",
    "tail leek.md": LEEK,
    "tail -2 leek.md": "water\nSalt again\n[showing last 2 of 4 lines]",
    "sed -n '2,3p' leek.md": "salt\nwater\n[lines 2-3 of 4]",
    "sed -n '3,2p' leek.md": "Invalid range: start (3) > end (2)",
    "wc leek.md": "  4  5  26  leek.md",
    "wc -l leek.md": "  4  leek.md",
    "cat leek.md | head -3 | tail -2": "salt\nwater",
    "cat leek.md | sed -n '1,2p'": "leek\nsalt",
    "cat leek.md | wc": "  4  5  26",
    "cat leek.md | wc -l": "4",
    "stat soups/cold/pea.txt": (
        "  File: pea.txt\n    ID: <pea.txt>\n  Size: 13 bytes\n  Type: text/plain\n Lines: 1\n Words: 3\n Chars: 13\n"
        "  Created: DATE\n  Updated: DATE\n      KB: Kitchen (<Kitchen>)"
    ),
    "rm leek.md": "Unknown command: rm. Available: cat, find, grep, head, ls, sed, stat, tail, tree, wc",
}
SEARCHING = {
    "grep salt": "<leek.md>  leek.md:2: salt",
    "grep -i salt": "<leek.md>  leek.md:2: salt\n<leek.md>  leek.md:4: Salt again",
    'grep -E "^mint|^wat"': "<leek.md>  leek.md:3: water",
    "grep 's.*t$' *.md": "<leek.md>  leek.md:2: salt",
    "grep -l mint soups/": "<pea.txt>  pea.txt",
    "grep -ic salt": "<leek.md>  leek.md: 2\nTotal: 2 matches in 1 files",
    "grep salt soups/cold": 'No matches for "salt" across 1 files',
    "grep salt breads/": 'No files found under "breads/"',
    "grep water leek.md": "3: water",
    "grep mint leek.md": 'No matches for "mint" in leek.md',
    "grep -c salt leek.md": "<leek.md>  leek.md: 1",
    "grep -l salt leek.md": "<leek.md>  leek.md",
}
SEARCHING_A_PIPE = {
    "cat leek.md | grep -i salt": "2: salt\n4: Salt again",
    "cat leek.md | grep -ic salt": "2",
    "cat leek.md | grep -l salt": "(standard input)",
}
SORTING = {
    "ls -a": (
        f"{HEADER}  <intro.txt>  intro.txt  7 bytes  DATE\n  <pea.txt>  soups/cold/pea.txt  13 bytes  DATE\n"
        "  <leek.md>  soups/leek.md  26 bytes  DATE"
    ),
    "find -S '*'": "<leek.md>  leek.md (Kitchen)\n<pea.txt>  pea.txt (Kitchen)\n<intro.txt>  intro.txt (Kitchen)",
    "find -r '*'": "<pea.txt>  pea.txt (Kitchen)\n<leek.md>  leek.md (Kitchen)\n<intro.txt>  intro.txt (Kitchen)",
}


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param(LISTING, id="listing"),
        pytest.param(READING, id="reading"),
        pytest.param(SEARCHING, id="searching"),
        pytest.param(SEARCHING_A_PIPE, id="searching-a-pipe"),
        pytest.param(SORTING, id="sorting", marks=pytest.mark.since("0.11.4")),
    ],
)
def test_a_command_does_what_it_does_in_a_shell(kitchen, expected):
    assert kitchen.run(kitchen.reader, expected) == expected


def test_a_preset_opens_its_knowledge_base_only_to_those_who_may_read_it(kitchen, shell_server, make_user):
    stranger = make_user(on=shell_server)
    preset = models.create(kitchen.owner, meta={"knowledge": [kitchen.base.attachment]}, readers=["*"])
    commands = ["tree", "cat leek.md", f"cat {kitchen.leek.id}"]

    readers, strangers = (kitchen.run(person, commands, model=preset.id) for person in (kitchen.reader, stranger))

    assert list(readers.values()) == [TREE, LEEK, LEEK]
    assert list(strangers.values()) == [
        "No knowledge bases found.",
        "File not found: leek.md",
        "File not found: <leek.md>",
    ]


@pytest.mark.since("0.10.0")
def test_a_preset_with_a_file_and_a_note_keeps_to_them(kitchen, use_tools):
    file, note = kitchen.upload("herbs.txt", "Dill"), notes.create(kitchen.owner, text="Stir")
    preset = models.create(kitchen.owner, meta={"knowledge": [file.attachment, note.attachment]})
    expected = {
        "ls": "Attached Files:\n  <herbs.txt>  herbs.txt  4 bytes  DATE",
        "tree": "Attached Files:\n  └── herbs.txt\n\n  0 directories, 1 files",
        "cat herbs.txt": "Dill",
        "cat leek.md": "File not found: leek.md",
    }

    outputs = kitchen.run(kitchen.owner, expected, model=preset.id)
    [viewed] = use_tools(kitchen.owner, ("view_note", {"note_id": note.id}), model=preset.id)

    assert (outputs, viewed["content"]) == (expected, "Stir")


@pytest.mark.known_bug("ls also shows a preset's own files at the top of each of its knowledge bases")
def test_a_presets_own_file_is_not_listed_as_part_of_its_knowledge_base(kitchen):
    attached = [kitchen.base.attachment, kitchen.upload("herbs.txt", "Dill").attachment]
    preset = models.create(kitchen.owner, meta={"knowledge": attached})

    listed = kitchen.run(kitchen.owner, ["ls"], model=preset.id)["ls"]

    assert listed.partition("\n\nAttached Files:")[0] == LISTING["ls"]
