"""A note that is open in a tab: a Yjs document, kept in step over a socket."""

import secrets
from typing import Any

from pycrdt import Doc, Text

from harness.client.actors import Actor
from harness.client.notes import Note
from harness.client.sockets import Socket


class Editor:
    """Asks to join the note's two rooms. Every call returns when the server has handled it."""

    def __init__(self, person: Actor, note: Note) -> None:
        self.socket, self._note = Socket(person.client()), note
        # The event that tells the note's open tabs of a save over HTTP.
        self.save_event = "events:note" if person.instance.target.has("0.11.0") else "note-events"
        # A browser's id has 32 bits. Older servers cut a longer one short, which reorders concurrent edits.
        self._doc: Doc[Text] = Doc(client_id=secrets.randbits(32))
        self._text = self._doc.get("text", type=Text)
        self.socket.call("join-note", {"auth": {"token": person.token}, "note_id": note.id})
        self.send("ydoc:document:join", user_id=person.id, user_name=person.name)

    def send(self, event: str, **data: Any) -> Any:
        return self.socket.call(event, {"document_id": f"note:{self._note.id}", **data})

    @property
    def text(self) -> str:
        """What the tab shows, with all that has arrived so far."""
        for event, field in ("ydoc:document:state", "state"), ("ydoc:document:update", "update"):
            for data in self.socket.events(event):
                self._doc.apply_update(bytes(data[field]))
        return str(self._text)

    def draft(self, text: str) -> dict[str, Any]:
        """Append text in this tab alone, and return the fields of the update that would share it."""
        shown, before = self.text, self._doc.get_state()
        self._text += text
        return {"update": list(self._doc.get_update(before)), "data": {"content": {"md": shown + text}}}

    def type(self, text: str) -> None:
        self.send("ydoc:document:update", **self.draft(text))
