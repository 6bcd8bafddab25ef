"""An OpenAI-compatible `/v1/embeddings` endpoint."""

import json
import re
import time
from collections.abc import Sequence
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from urllib.parse import urlsplit

import numpy as np

from toolcrib.access.service import ServiceClient
from toolcrib.access.transport import Fetched
from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Settings
from toolcrib.recall.arrays import unit
from toolcrib.recall.embedders.base import Embedder, Embedding, Model, TextRefused, patience

_MOST_CHARS = 2000
_FIRST_PAUSE_S = 0.1  # where the endpoint names none; each is four times the last
_LONGEST_OWN_PAUSE_S = 30.0
_LONGEST_RETRY_AFTER_S = 3600.0  # a mistaken header must not silence the endpoint until a restart
_TRIES_IF_BROKEN = 3  # a wrong URL should fail soon, however patient the caller is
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
        self._busy_until = 0.0  # as its Retry-After asked
        self._silent_until, self._silent_for_s = 0.0, 0.0  # a caller who can't wait longer is spared the wait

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
        allowed, pause = patience.get(), 0.0
        tries_if_broken = min(allowed.tries, _TRIES_IF_BROKEN)
        for attempt in count(1):
            self._pause(pause)
            pause = min(_FIRST_PAUSE_S * 4 ** (attempt - 1), _LONGEST_OWN_PAUSE_S)
            try:
                answer = self._post(texts)
            except ToolError as problem:
                if problem.code != "upstream_error" or attempt >= tries_if_broken:
                    raise
                continue
            if answer.status_code not in (408, 429) and answer.status_code < 500:
                break
            asked = _retry_after(answer)
            self._busy_until = time.monotonic() + asked
            is_busy = asked > 0 or answer.status_code in (429, 503)
            if attempt >= (allowed.tries if is_busy else tries_if_broken):
                break
        return answer

    def _pause(self, least_s: float) -> None:
        allowed, asked = patience.get(), self._busy_until - time.monotonic()
        if asked > allowed.pause_s:
            raise ToolError("upstream_error", f"The embedding endpoint is busy, and asks for a wait of {asked:,.0f} s.")
        if asked > 0:
            allowed.on_pause(asked)
        time.sleep(max(asked, least_s))

    def _post(self, texts: list[str]) -> Fetched:
        allowed = patience.get()
        answer_s = waits.longest("embedder", allowed.answer_s)
        is_resting = time.monotonic() < self._silent_until and answer_s <= self._silent_for_s
        if is_resting or waits.has_given_up("embedder"):
            waits.give_up("embedder")
            raise ToolError("timeout", "The embedding endpoint did not answer in time; it will be tried again shortly.")
        try:
            route = _route(self._url)
            self._client = self._client or ServiceClient(self._settings, self._url, [("POST", route)])
            timeout = waits.longest("embedder", allowed.answer_s + allowed.per_text_s * len(texts))
            body = {**self._body, "input": texts}
            return self._client.request("POST", route, json=body, headers=self._headers, timeout=timeout)
        except ToolError as problem:
            if problem.code == "timeout":
                self._silent_until, self._silent_for_s = time.monotonic() + _REST_AFTER_TIMEOUT_S, answer_s
                waits.give_up("embedder")
            raise ToolError(problem.code, f"Can't use the embedding endpoint. {problem.message}") from problem

    def close(self) -> None:
        if self._client:
            self._client.close()


def _retry_after(answer: Fetched) -> float:
    """In seconds. The header holds either those or a date."""
    asked = answer.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked):
        return min(float(asked), _LONGEST_RETRY_AFTER_S)
    try:
        date = parsedate_tz(asked)
        return min(max(mktime_tz(date) - time.time(), 0), _LONGEST_RETRY_AFTER_S) if date else 0
    except (ValueError, OverflowError):
        return 0


def _route(url: str) -> str:
    """What completes the URL, which people give with or without `/v1` and `/embeddings`."""
    try:
        path = urlsplit(url).path.rstrip("/")
    except ValueError as problem:
        raise ToolError("invalid_arguments", "TOOLCRIB_EMBED_URL is not a URL.") from problem
    return "" if path.endswith("/embeddings") else "/embeddings" if path else "/v1/embeddings"


def _embeddings(answer: Fetched, expected: int) -> list[Embedding]:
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
        vectors = np.array([by_index[index] for index in range(expected)], np.float64)
        usable = len(items) == expected and vectors.ndim == 2 and vectors.size and np.abs(vectors).max() < 1e15
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        usable = False
    if not usable:
        raise ToolError("upstream_error", "The embedding endpoint's answer is not one vector of numbers for each text.")
    return [Embedding(vector) for vector in unit(vectors)]
