"""Chats and what hangs on them, and channels."""

from typing import Any

from harness.chat import ask
from harness.client import actors, channels, chats, feedback, folders
from harness.upgrade.seeding.people import AWKWARD, Seeding

_CHATS_PER_ACCOUNT = 100
_TURNS = 4


def _stored(document: dict[str, Any], **fields: Any) -> dict[str, Any]:
    return {"title": document["title"], "chat": {"history": document["history"]}, **fields}


def history(seed: Seeding) -> None:
    author = seed.author
    work = folders.create(author, "Work", data={"system_prompt": AWKWARD})
    drafts = folders.create(author, "Drafts", parent=work)
    seed.private("folders", "a folder", work.url, {"name": "Work", "data": {"system_prompt": AWKWARD}})
    seed.private("folders", "a folder in a folder", drafts.url, {"name": "Drafts", "parent_id": work.id})

    def store(document: dict[str, Any], **form: Any) -> chats.Chat:
        made = seed.post(author, f"{chats.URL}/new", {"chat": document, **form})
        return chats.Chat(made["id"], document["title"], tuple(document["history"]["messages"]))

    branched = chats.document("Branched", "Name a colour", "Red")
    question, first = branched["messages"]
    question["childrenIds"].append("second-reply")
    branched["history"]["messages"]["second-reply"] = first | {"id": "second-reply", "content": "Blue"}
    chat = chats.tag(author, store(branched), "Colours")
    seed.post(author, f"{chat.url}/pin")
    seed.manifest.ids["branched chat"] = chat.id
    seed.private("chats", "a branched chat", chat.url, _stored(branched, pinned=True))
    seed.fact("chats", "a chat's tags", f"{chat.url}/tags", [{"name": "Colours"}])
    seed.fact("chats", "the pinned chats", f"{chats.URL}/pinned", [{"title": "Branched"}])
    seed.fact("chats", "a search", f"{chats.URL}/search?text=tag:colours", [{"title": "Branched"}])
    rating = feedback.give(author, -1, comment=AWKWARD)
    seed.private("feedback", "a rating", rating.url, {"data": {"rating": -1, "comment": AWKWARD}})

    filed = chats.document("Filed", AWKWARD, "A long reply. " * 2000)
    chat = store(filed, folder_id=drafts.id)
    seed.private("chats", "a chat in a folder", chat.url, _stored(filed, folder_id=drafts.id))
    seed.fact("folders", "a folder's chats", f"{chats.URL}/folder/{drafts.id}/list", [{"title": "Filed"}])

    archived = chats.document("Archived", "Old news", "Indeed")
    chat = store(archived)
    seed.post(author, f"{chat.url}/archive")
    seed.private("chats", "an archived chat", chat.url, _stored(archived, archived=True))
    seed.fact("chats", "the archive", f"{chats.URL}/archived", [{"title": "Archived"}])

    shared = chats.document("Shared", "Look at this", "Seen")
    link = chats.share(author, store(shared), readers=[seed.team])
    seed.fact("chats", "a share link", link.url, _stored(shared), [author, seed.member], [seed.outsider])

    # What the server itself stores of a conversation differs between releases. Tests go on with this one.
    answer = ask(seed.editor.client(), "Remember the lighthouse")
    seed.manifest.ids |= {"spoken chat": answer.chat_id, "spoken reply": answer.id}
    spoken = {"chat": {"history": {"messages": {answer.id: {"role": "assistant", "done": True}}}}}
    seed.fact("chats", "a chat with a model", answer.chat_url, spoken, [seed.editor], [seed.outsider])


def messages(seed: Seeding) -> None:
    author, member, editor = seed.author, seed.member, seed.editor
    channel = channels.create(seed.owner, "kitchen", readers=[seed.team], writers=[author, editor])
    seed.manifest.ids["channel"] = channel.id
    question = channel.post(author, "Lunch at noon?")
    answer = channel.post(editor, AWKWARD, thread=question)
    seed.post(editor, f"{question.url}/reactions/add", {"name": "tada"})
    seed.post(author, f"{question.url}/pin", {"is_pinned": True})
    posted = {"content": "Lunch at noon?", "user_id": author.id, "is_pinned": True, "reply_count": 1}
    posted["reactions"] = [{"name": "tada", "count": 1}]
    seed.fact("channels", "a channel", f"{channel.url}/messages", [posted], [author, member], [seed.outsider])
    seed.fact("channels", "a reply", answer.url, {"content": AWKWARD, "parent_id": question.id}, [member])
    seed.fact("channels", "a channel, read-only", channel.url, {"name": "kitchen", "write_access": False}, [member])
    hook = seed.post(seed.owner, f"{channel.url}/webhooks/create", {"name": "Oven"})
    hooks = [{"name": "Oven", "token": hook["token"]}]
    seed.fact("channels", "a webhook", f"{channel.url}/webhooks", hooks, [seed.owner], [member])

    private = {"a group channel": channels.group(author, [member]), "a direct message": channels.direct(author, member)}
    for what, closed in private.items():
        closed.post(member, f"Only in {what}")
        url, expected = f"{closed.url}/messages", [{"content": f"Only in {what}", "user_id": member.id}]
        seed.fact("channels", what, url, expected, [author, member], [editor, seed.outsider])


def bulk(seed: Seeding, count: int) -> None:
    """More chats, for their weight alone. A rehearsal reads them; the manifest does not list them."""
    for start in range(0, count, _CHATS_PER_ACCOUNT):
        documents = [
            chats.document(f"Chat {number}", *(f"Turn {turn} of chat {number}. " * 20 for turn in range(_TURNS)))
            for number in range(start, min(start + _CHATS_PER_ACCOUNT, count))
        ]
        form = {"chats": [{"chat": document} for document in documents]}
        seed.post(actors.create(seed.owner.instance), f"{chats.URL}/import", form)
