"""Going from page to page inside the running app, which costs a fraction of loading it again."""

from playwright.sync_api import Page

_CLICK_A_LINK = """href => {
    const link = Object.assign(document.createElement("a"), { href });
    document.body.append(link);
    link.click();
    link.remove();
}"""


def follow(page: Page, path: str) -> None:
    """Follow a link to `path`, as if it stood in a message. Many pages have no link of the app's own."""
    with page.expect_event("framenavigated", lambda frame: frame.url.endswith(path)):
        page.evaluate(_CLICK_A_LINK, path)
