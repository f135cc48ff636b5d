"""A filter for Open WebUI that keeps mail addresses from the model."""

import re


class Filter:
    def inlet(self, body):
        for message in body["messages"]:
            if isinstance(message["content"], str):
                message["content"] = re.sub(r"\S+@\S+", "[address]", message["content"])
        return body
