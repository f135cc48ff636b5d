"""An app that uses each feature of the oix SDK. `harness.services.oix` runs it; docs/services/apps.md lists its words.

Arguments: the host, the port, and "fastapi" or "builtin" for the server that carries it.
"""

import asyncio
import json
import sys
from collections.abc import Coroutine
from typing import Annotated, Any

from oix import Action, APIError, App, AppChannelReply, Embed, EmbedField, Event

ONE_PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
BUTTONS = ["Approve", "Details", "Share", "Export", "Later", "Refuse", "Crash", "Stall"]

app = App(
    manifest_id="reference",
    name="Reference",
    description="Answers mentions and buttons",
    profile_image_url=ONE_PIXEL,
    scopes=["channels:mentions:read", "channels:messages:read", "channels:messages:write", "channels:read"],
)
journal: list[dict[str, Any]] = []
running: set[asyncio.Task[None]] = set()


def in_background(work: Coroutine[Any, Any, None]) -> None:
    running.add(task := asyncio.create_task(work))
    task.add_done_callback(running.discard)


@app.on("channel.mention", background=False)
async def accept_mention(event: Event) -> None:
    journal.append(event.model_dump())
    word = event.content.split()[-1]
    if word == "crash":
        raise RuntimeError("Asked to crash")
    in_background(obey(event, word))


async def obey(event: Event, word: str) -> None:
    match word:
        case "ping":
            await event.reply(f"Pong, {event.actor['name']}")
        case "announce":
            await event.send("Lunch is served")
        case "work":
            draft = await event.reply("Working")
            await event.client.update_message(draft["id"], content="Finished", etag=draft["etag"])
        case "card":
            card = Embed(
                title="Release 7",
                url="https://example.com/releases/7",
                description="Ready to **ship**",
                color=0x2F9E44,
                author={"name": "Build bot"},
                footer={"text": "Built today"},
                thumbnail={"url": "https://example.com/seven.png"},
                fields=[EmbedField(name="Tests", value="Green", inline=True)],
            ).add_field(name="Risk", value="Low")
            buttons = [Action(action_id=label.lower(), label=label, context={"release": 7}) for label in BUTTONS]
            link = Action(label="Notes", url="https://example.com/notes")
            await event.reply("Please review", embeds=[card], actions=[*buttons, link])


@app.on("channel.message.created")
@app.on("channel.message.updated")
@app.on("channel.message.deleted")
async def overhear(event: Event) -> None:
    journal.append(event.model_dump())
    if event.content == "hello":
        await event.reply("Hello yourself")


@app.action("approve")
async def approve(event: Event) -> AppChannelReply:
    journal.append(event.model_dump())
    return AppChannelReply(type="update", visibility="channel", content=f"Approved by {event.actor['name']}")


@app.on("channel.action")
async def press(event: Event) -> AppChannelReply | str:
    journal.append(event.model_dump())
    release = event.data["context"]["release"]
    match event.data["action_id"]:
        case "details":
            return f"Release {release} has three changes"
        case "share":
            return AppChannelReply(visibility="channel", content=f"Release {release} is out")
        case "export":
            return AppChannelReply(type="download", filename="release.md", content=f"# Release {release}")
        case "later":
            in_background(follow_up(event))
            return AppChannelReply(type="ack")
        case "refuse":
            return AppChannelReply(type="error", content="Not on a Friday")
        case "stall":
            await asyncio.Event().wait()
    raise RuntimeError("Asked to crash")


async def follow_up(event: Event) -> None:
    allowed = await event.client.authorize(event.execution_token)
    await event.send(f"Done for {allowed['actor']['name']}")


def serve_with_fastapi(host: str, port: int) -> None:
    """Beside the SDK's routes, two with which a test sees the events and uses the runtime client."""
    import uvicorn
    from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException
    from oix.fastapi import create_router

    def has_the_key(authorization: Annotated[str, Header()]) -> None:
        app.authenticate(authorization)

    remote = APIRouter(dependencies=[Depends(has_the_key)])

    @remote.get("/journal/{app_id}")
    async def events(app_id: str) -> Any:
        return [event for event in journal if event["app_id"] == app_id]

    @remote.post("/client/{installation_id}/{method}")
    async def call(installation_id: str, method: str, arguments: dict[str, Any]) -> Any:
        try:
            return await getattr(app.client(installation_id), method)(**arguments)
        except APIError as error:
            raise HTTPException(error.status, json.loads(error.detail)["detail"]) from None
        except ConnectionError as error:
            raise HTTPException(503, str(error)) from None

    server = FastAPI()
    server.include_router(create_router(app))
    server.include_router(remote)
    uvicorn.run(server, host=host, port=port, ws="wsproto", ws_max_size=16 * 2**20)


if __name__ == "__main__":
    _, address, number, carrier = sys.argv
    if carrier == "fastapi":
        serve_with_fastapi(address, int(number))
    else:
        app.run(host=address, port=int(number))
