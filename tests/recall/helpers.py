import json
import time
import tomllib
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from toolcrib.recall.service import Query
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope

PROJECT_NOTES = tomllib.loads((Path(__file__).parent / "data/project-notes.toml").read_text(encoding="utf-8"))
NOTES = [note["text"] for note in PROJECT_NOTES["notes"]]


class SearchedStore:
    """One process's recall, with records written straight to the store."""

    def __init__(self, crib):
        self.crib = crib
        self.database = crib.runtime.database
        self.recall = crib.runtime.recall
        self.records = Records(self.database, Scope(crib.caller.project, crib.caller.author, crib.caller.session))
        self.notices = []

    def add(self, *texts, kind="memory", scope=None, created_at=None, is_global=False, **fields):
        with open_change(self.database, replace(self.records.scope, **scope or {}), "test") as change:
            return [change.create(kind, text, fields, created_at=created_at, is_global=is_global) for text in texts]

    def revise(self, record, **changes):
        with open_change(self.database, self.records.scope, "test") as change:
            return change.revise(change.get(record.id, forgotten=True), **changes)

    def hits(self, text, **options):
        self.notices = []
        hits = self.recall.search(self.records, Query(text, **options), self.notices.append)
        assert all(0 <= hit.score <= hit.effective_score <= 1 for hit in hits)
        return hits

    def texts(self, text, **options):
        return [hit.record.text for hit in self.hits(text, **options)]

    def first(self, text, **options):
        return self.texts(text, **options)[0]

    def hook(self, prompt):
        """What the prompt hook shows a new session."""
        output = self.crib.call(
            "read_session_hook", hook_event_name="UserPromptSubmit", session_id=str(uuid4()), prompt=prompt
        )
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def unembedded(self):
        return self.recall.status(self.records).unembedded

    def close(self):
        self.crib.runtime.close()


class Endpoint:
    """An embedding service that knows a few subjects, and answers out of order."""

    SUBJECTS = (("cat", "feline"), ("car", "vehicle"), ("rain", "drizzle"))

    def __init__(self, site):
        self.site = site
        self.dimensions, self.shift = 8, 0
        self.failures = []  # statuses to answer first
        self.retry_after = ""
        self.delays = []  # before the first answers
        self.refuses = None
        self.flags = {"embed_url": site.url + "/v1", "embedder": "subjects"}
        site.handle("/v1/embeddings", self.answer)

    @property
    def inputs(self):
        return [json.loads(seen.body)["input"] for seen in self.site.seen]

    def vector(self, text):
        words = text.lower().split()
        subject = next((at for at, names in enumerate(self.SUBJECTS) if set(names) & set(words)), 3)
        return [float(at == (subject + self.shift) % self.dimensions) for at in range(self.dimensions)]

    def answer(self, request):
        texts = json.loads(request.body)["input"]
        time.sleep(self.delays.pop(0) if self.delays else 0)
        if self.failures or (self.refuses and any(self.refuses in text for text in texts)):
            status = self.failures.pop(0) if self.failures else 400
            return request.answer("No.", status=status, Retry_After=self.retry_after)
        data = [{"index": at, "embedding": self.vector(text)} for at, text in enumerate(texts)]
        return request.answer(json.dumps({"data": data[::-1]}), "application/json")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
