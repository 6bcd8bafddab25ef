import tomllib
from pathlib import Path

import pytest

from tests.recall.helpers import NOTES, PROJECT_NOTES
from toolcrib.recall.languages import ENGLISH, UNKNOWN, language_of
from toolcrib.recall.service import RELEVANT

SAMPLES = tomllib.loads((Path(__file__).parent / "data/languages.toml").read_text(encoding="utf-8"))


@pytest.mark.sqlite_only  # scores are made after the back ends meet
@pytest.mark.parametrize("language", SAMPLES)
def test_unrelated_prompts_get_no_note_and_related_ones_do(either_store, language):
    sample = SAMPLES[language]
    either_store.add(*sample["notes"])
    assert [prompt for prompt in sample["unrelated"] if either_store.hook(prompt)] == []
    found = [either_store.first(asked) == note for asked, note in zip(sample["asked"], sample["notes"], strict=True)]
    served = [note in either_store.hook(asked) for asked, note in zip(sample["asked"], sample["notes"], strict=True)]
    assert sum(found) >= 5
    assert sum(served) >= (3 if language == "tr" else 5)  # Turkish piles more endings on a word


def test_texts_that_are_not_stored_are_scored_alike(with_model, store):
    sample = SAMPLES["de"]
    assert max(store.recall.relevance(sample["unrelated"][1], sample["notes"], print)) < RELEVANT
    assert store.recall.relevance(sample["asked"][0], sample["notes"], print)[0] > 0.5


def test_english_and_jargon_are_not_taken_for_another_language():
    jargon = ["git tag", "os.path de-duplication", "vi mode", "ls -la /var/du", "Über-jira", "red hat", "pod ad"]
    asked = [asked for note in PROJECT_NOTES["notes"] for asked in note["asked"]]
    assert {language_of(text) for text in (*NOTES, *asked, *jargon)} == {ENGLISH, UNKNOWN}
