from pathlib import Path

from harness import reply
from harness.chat import ask, conversation
from harness.client import functions


def test_the_model_sees_no_mail_address(admin, user, upstream):
    functions.create(admin, Path(__file__).with_name("redact.py").read_text(), everywhere=True)
    upstream.queue(reply.text("Done"))

    answer = ask(user.client(), "Write to sales@example.com today")

    assert answer.content == "Done"
    assert conversation(upstream.chat_requests()[0])[-1] == ("user", "Write to [address] today")
