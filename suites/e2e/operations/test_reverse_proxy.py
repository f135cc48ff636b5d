"""The app behind a real nginx that ends TLS."""

from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.services.nginx import start_nginx


def test_a_reply_streams_over_a_secure_websocket(this_run, instance, user, upstream, page_for):
    upstream.queue(reply.text("Half", hold := reply.Hold(), " done"))
    with start_nginx(this_run.scratch, instance.base_url) as nginx:
        page = page_for(user, None, base_url=nginx.url, ignore_https_errors=True, reuse=False)
        with page.expect_websocket() as opened:
            page.goto("/")
        chat = ChatPage(page)

        chat.send("Hello")

        expect(chat.replies).to_have_text(["Half"])
        hold.release()
        expect(chat.replies).to_have_text(["Half done"])
        chat.wait_until_finished()
        assert opened.value.url.startswith(f"{nginx.url.replace('https', 'wss')}/ws/socket.io/")
        page.close()
