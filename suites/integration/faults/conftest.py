import pytest

from harness import reply
from harness.chat import ask, begin_story
from harness.client import actors, chats
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.wait import wait_for


class Customer:
    """Someone who had a chat before the fault. Their requests go to the first server, and their tab to the last."""

    def __init__(self, cluster, upstream):
        self._upstream = upstream
        self.whole_chat = ["Remember the milk", "Noted", "What was it?", "Milk"]
        self.person = actors.create(cluster.nodes[0])
        self.elsewhere = self.person.at(cluster.nodes[-1])
        upstream.queue(reply.text("Noted"))
        self.earlier = ask(self.person.client(), "Remember the milk", socket=Socket(self.elsewhere.client()))

    def stored(self):
        return chats.shown(self.elsewhere.client().get(self.earlier.chat_url))

    def new_tab(self):
        """A tab that hears the first server. As a browser does, it connects again until it is let in."""

        def attempt():
            try:
                return Socket(self.elsewhere.client())
            except SetupError:
                return None

        tab = wait_for(attempt, what="a socket to be accepted")
        event = {"type": "status", "data": {"description": "Anyone?"}}

        def heard():
            self.person.client().post(f"{self.earlier.chat_url}/messages/{self.earlier.id}/event", json=event)
            return tab.events("events")

        wait_for(heard, what="live updates to return", longest_pause=0.3)
        return tab

    def chat_on(self):
        """Continue the chat in a new tab, and give what is stored then."""
        tab = self.new_tab()
        self._upstream.queue(reply.text("Milk"))
        ask(self.person.client(), "What was it?", after=self.earlier, socket=tab)
        return self.stored()

    def begin_story(self):
        return begin_story(self._upstream, self.person.client(), socket=self.new_tab())


@pytest.fixture
def customer_of(upstream):
    return lambda cluster: Customer(cluster, upstream)


@pytest.fixture
def customer(cluster, customer_of):
    return customer_of(cluster)
