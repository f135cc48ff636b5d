"""YouTube, as far as youtube-transcript-api asks it for a transcript."""

from html import escape
from typing import Any

from starlette.responses import HTMLResponse, Response

from harness.fakes.base import Fake, Received, route

HOST = "www.youtube.com"
VIDEO = "ferry_trip1"
URL = f"https://{HOST}/watch?v={VIDEO}"

_PAGE_KEY = "page-key"
# The client tells these apart by their exact words.
REFUSALS = {
    "blocked": {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"},
    "age": {"status": "LOGIN_REQUIRED", "reason": "This video may be inappropriate for some users."},
    "gone": {"status": "ERROR", "reason": "This video is unavailable"},
}


class YouTube(Fake):
    """Has one video, at `URL`. It belongs behind the proxy: `proxy.serve(youtube.HOST, fake(YouTube))`."""

    name = "YouTube"

    def __init__(self) -> None:
        super().__init__()
        self._tracks: dict[tuple[str, str], tuple[str, ...]] = {}
        # One of `REFUSALS`.
        self.refusal: str | None = None

    def caption(self, *lines: str, language: str = "en", generated: bool = False) -> None:
        self._tracks[language, "asr" if generated else ""] = lines

    @route("GET", "/watch")
    def _watch(self, request: Received) -> Response:
        return HTMLResponse(f'<html><script>ytcfg.set({{"INNERTUBE_API_KEY": "{_PAGE_KEY}"}})</script></html>')

    @route("POST", "/youtubei/v1/player")
    def _player(self, request: Received) -> Any:
        if request.query["key"] != _PAGE_KEY:
            return self.surprise("was not given the key of its page")
        if refusal := self.refusal if request.json()["videoId"] == VIDEO else "gone":
            return {"playabilityStatus": REFUSALS[refusal]}
        tracks = [
            {
                "baseUrl": f"https://{HOST}/api/timedtext?v={VIDEO}&lang={language}&kind={kind}",
                "name": {"runs": [{"text": language}]},
                "languageCode": language,
                "kind": kind,
            }
            for language, kind in self._tracks
        ]
        captions = {"captions": {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}} if tracks else {}
        return {"playabilityStatus": {"status": "OK"}, **captions}

    @route("GET", "/api/timedtext")
    def _timed_text(self, request: Received) -> Response:
        lines = self._tracks[request.query["lang"], request.query["kind"]]
        texts = "".join(f'<text start="{start}" dur="1">{escape(line)}</text>' for start, line in enumerate(lines))
        return Response(f"<transcript>{texts}</transcript>", media_type="text/xml")

    def reset(self) -> None:
        super().reset()
        self._tracks.clear()
        self.refusal = None
