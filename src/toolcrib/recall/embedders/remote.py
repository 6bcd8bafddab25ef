"""An OpenAI-compatible `/v1/embeddings` endpoint."""

import json
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

import numpy as np

from toolcrib.access.service import ServiceClient
from toolcrib.access.transport import Fetched
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Settings
from toolcrib.recall.arrays import unit
from toolcrib.recall.embedders.base import Embedder, Embedding, Model, TextRefused

_MOST_CHARS = 2000
_TIMEOUT_S = 8.0
_TIMEOUT_PER_TEXT_S = 0.5
_RETRY_WAITS_S = (0.1, 0.4)
_LONGEST_RETRY_WAIT_S = 2.0
_REST_AFTER_TIMEOUT_S = 20.0


class RemoteEmbedder(Embedder):
    batch_size = 32
    local = False

    def __init__(self, settings: Settings, url: str) -> None:
        self.name = settings.embedder or "the endpoint's model"
        self._body = {"model": settings.embedder} if settings.embedder else {}
        self._headers = {"Authorization": f"Bearer {settings.embed_key.strip()}"} if settings.embed_key else {}
        self._settings, self._url = settings, url.strip()
        self._client: ServiceClient | None = None
        self._model: Model | None = None
        self._resting_until = 0.0

    def model(self) -> Model:
        model = self._model = self._model or self._probed()
        return model

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        # Endpoints refuse an empty text, and JSON can't carry half a surrogate pair.
        inputs = [text[:_MOST_CHARS].encode("utf-8", "replace").decode().strip() or "." for text in texts]
        found = []
        for start in range(0, len(inputs), self.batch_size):
            batch = inputs[start : start + self.batch_size]
            found += _embeddings(self._answer(batch), len(batch))
        if self._model and any(len(each.vector) != self._model.dimensions for each in found):
            self._model = None
            raise ToolError("upstream_error", "The embedding endpoint changed its model, so records are embedded anew.")
        return found

    def _answer(self, texts: list[str]) -> Fetched:
        if time.monotonic() < self._resting_until:
            raise ToolError("timeout", "The embedding endpoint did not answer in time; it will be tried again shortly.")
        for wait in _RETRY_WAITS_S:
            try:
                answer = self._post(texts)
            except ToolError as problem:
                if problem.code != "upstream_error":
                    raise
            else:
                if answer.status_code not in (408, 429) and answer.status_code < 500:
                    return answer
                asked = answer.headers.get("retry-after", "")
                wait = min(float(asked), _LONGEST_RETRY_WAIT_S) if asked.isascii() and asked.isdigit() else wait
            time.sleep(wait)
        return self._post(texts)

    def _post(self, texts: list[str]) -> Fetched:
        try:
            route = _route(self._url)
            self._client = self._client or ServiceClient(self._settings, self._url, [("POST", route)])
            timeout = _TIMEOUT_S + _TIMEOUT_PER_TEXT_S * len(texts)
            body = {**self._body, "input": texts}
            return self._client.request("POST", route, json=body, headers=self._headers, timeout=timeout)
        except ToolError as problem:
            if problem.code == "timeout":  # or every search would wait that long again
                self._resting_until = time.monotonic() + _REST_AFTER_TIMEOUT_S
            raise ToolError(problem.code, f"Can't use the embedding endpoint. {problem.message}") from problem

    def close(self) -> None:
        if self._client:
            self._client.close()


def _route(url: str) -> str:
    """What completes the URL, which people give with or without `/v1` and `/embeddings`."""
    try:
        path = urlsplit(url).path.rstrip("/")
    except ValueError as problem:
        raise ToolError("invalid_arguments", "TOOLCRIB_EMBED_URL is not a URL.") from problem
    return "" if path.endswith("/embeddings") else "/embeddings" if path else "/v1/embeddings"


def _embeddings(answer: Fetched, count: int) -> list[Embedding]:
    # The body is never quoted: it may echo the key or a text.
    if not answer.ok:
        advice = (
            "TOOLCRIB_EMBED_KEY" if answer.status_code in (401, 403) else "TOOLCRIB_EMBED_URL and TOOLCRIB_EMBEDDER"
        )
        kind = TextRefused if answer.status_code in (400, 413, 422) else ToolError
        raise kind(
            "upstream_error", f"The embedding endpoint answered HTTP {answer.status_code}. Check it, and {advice}."
        )
    try:
        items = json.loads(answer.content)["data"]
        by_index = {item.get("index", at): item["embedding"] for at, item in enumerate(items)}
        vectors = np.array([by_index[index] for index in range(count)], np.float64)
        usable = len(items) == count and vectors.ndim == 2 and vectors.size and np.abs(vectors).max() < 1e15
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        usable = False
    if not usable:
        raise ToolError("upstream_error", "The embedding endpoint's answer is not one vector of numbers for each text.")
    return [Embedding(vector) for vector in unit(vectors)]
