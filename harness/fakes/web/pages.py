"""Web pages on a listener."""

from html import escape

from starlette.responses import HTMLResponse

from harness.fakes.listener import Listener
from harness.fakes.web.engines import Hit


def publish(listener: Listener, title: str, text: str, *, optional: bool = False) -> Hit:
    """Serve a page at its title in lower case, and give it as a search engine would find it."""
    html = f"<html><head><title>{escape(title)}</title></head><body>\n<p>{escape(text)}</p></body></html>"
    url = listener.route("GET", f"/{title.lower()}", lambda _: HTMLResponse(html), optional=optional)
    return Hit(url, title, f"About {title}")
