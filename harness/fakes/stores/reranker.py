"""A reranking service with the API that Cohere, Jina and vLLM share."""

from typing import Any

from harness.fakes.base import Fake, Received, route
from harness.fakes.models.embeddings import embed
from harness.fakes.stores.core import only
from harness.target.model import Target

KEY = "reranker-key"
MODEL = "scripted-reranker"
PATH = "/v1/rerank"


class Reranker(Fake):
    """Gives each passage its entry of `scores`, whatever the question. Without any, it scores by the embeddings."""

    name = "reranker"

    def __init__(self) -> None:
        super().__init__()
        self.scores: dict[str, float] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """For the section "retrieval". Only a hybrid search reranks."""
        return {
            "ENABLE_RAG_HYBRID_SEARCH": True,
            "RAG_RERANKING_ENGINE": "external",
            "RAG_RERANKING_MODEL": MODEL,
            "RAG_EXTERNAL_RERANKER_URL": self.url + PATH,
            "RAG_EXTERNAL_RERANKER_API_KEY": KEY,
        }

    def plain_hybrid(self, target: Target) -> dict[str, Any]:
        """The settings of a hybrid search whose passages are ordered by their embeddings."""
        # Earlier releases work a cosine out with sentence-transformers, which the suite does not install.
        return {"ENABLE_RAG_HYBRID_SEARCH": True} if target.has("0.11.4") else self.settings

    def _score(self, question: str, text: str) -> float:
        if self.scores:
            return self.scores[text]
        return sum(one * other for one, other in zip(embed(question), embed(text), strict=True))

    def reset(self) -> None:
        super().reset()
        self.scores = {}

    @route("POST", PATH)
    def _rerank(self, request: Received) -> Any:
        form = only(request.json(), "model", "query", "documents", "top_n")
        if (request.headers.get("authorization"), form["model"]) != (f"Bearer {KEY}", MODEL):
            return self.surprise("was sent another key or model than its own")
        scores = [self._score(form["query"], text) for text in form["documents"]]
        ranked = sorted(enumerate(scores), key=lambda pair: -pair[1])
        results = [{"index": index, "relevance_score": score} for index, score in ranked]
        return {"model": MODEL, "results": results[: form.get("top_n")]}
