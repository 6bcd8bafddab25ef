"""Pace and filler words, from a transcript."""

import html
import re
from collections import Counter
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool

_UNSPOKEN = re.compile(
    r"""^(?:\d+[ ]*\n)?[ ]*[\d:.,]{5,12}[ ]*-->.*                  # a subtitle cue and its number
    | \{\\[^{}\n]{1,60}\}                                        # {\an8}, which places a subtitle
    | ^[ ]*\(?\d{1,2}:\d\d(?::\d\d)?\)?(?=\s)                    # a time stamp
    | \[[^\[\]\n]{0,60}\] | </?[a-z\d][^<>\n]{0,60}>             # [music], <i>
    | \((?i:laugh\w*|applause|pause|inaudible|music|crosstalk|cough\w*|sighs?)\)""",
    re.M | re.X,
)
_SPEAKER = re.compile(r"^ {0,8}([A-Z][\w.]{0,20}(?: [A-Z\d][\w.]{0,20}){0,2}):(?=\s)", re.M)
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_](?:[\w\u0300-\u036f\u0900-\u0963]|['-](?=\w))*|[,.;:!?…—–]|--")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def _cue_texts(vtt: str) -> str:
    """What follows each cue's times. The header, comments, styles and the cues' names are not speech."""
    blocks = (block.partition("-->") for block in re.split(r"\n\n+", vtt))
    return "\n".join(rest.partition("\n")[2] for _, arrow, rest in blocks if arrow)


def _spoken_tokens(transcript: str) -> list[str]:
    text = "\n".join(transcript.lstrip("\ufeff").strip().splitlines())
    if text.startswith("WEBVTT"):
        text = _cue_texts(text)
    text = html.unescape(_UNSPOKEN.sub(" ", text))
    # One capitalised word and a colon may well be speech; several lines of them are speakers' names.
    speakers = _SPEAKER.findall(text)
    if len(speakers) > 1 or any(name.isupper() or name[-1].isdigit() for name in speakers):
        text = _SPEAKER.sub(".", text)
    return _TOKEN.findall(text.replace("’", "'"))


def _count_fillers(tokens: list[str]) -> tuple[Counter[str], Counter[str]]:
    """Fillers, and uses of the same phrases that may be meant literally."""
    rules = load_data("audio", "speech.toml")
    phrases = rules["phrases"]
    sounds = re.compile("|".join(f"(?P<{name}>{form})" for name, form in rules["hesitations"].items()))
    words = [".", *(token.lower() for token in tokens), ".", "."]
    fillers: Counter[str] = Counter()
    unclear: Counter[str] = Counter()

    def is_break(word: str) -> bool:
        return not word[0].isalnum() or sounds.fullmatch(word) is not None

    for index, token in enumerate(tokens, 1):
        word, before = words[index], words[index - 1]
        pair = f"{word} {words[index + 1]}"
        phrase, after = (pair, words[index + 2]) if pair in phrases["set_off"] else (word, words[index + 1])
        if sound := sounds.fullmatch(word):
            if token != "ER" and not before[0].isdigit():  # "the ER", "5 mm"
                fillers[str(sound.lastgroup)] += 1
        elif word in phrases["always"]:
            fillers[word] += 1
        elif phrase in phrases["set_off"]:
            literal = phrases["unless"].get(phrase)
            set_off = is_break(before) and is_break(after)
            bare = literal and before not in literal["before"] and after not in literal["after"]
            (fillers if set_off or bare else unclear)[phrase] += 1
    return fillers, unclear


@tool()
def read_audio_speech_analysis(
    ctx: ReadContext,
    transcript: Annotated[str, Arg("What was said: plain text, SRT or WebVTT", max_length=1_000_000)],
    duration_seconds: Annotated[float, Arg("How long it took", minimum=0.1, maximum=1_000_000)],
) -> Result:
    """Speaking pace and English filler words, counted in a transcript. It does not transcribe audio."""
    tokens = _spoken_tokens(transcript)
    count = sum(token[0].isalnum() for token in tokens)
    if not count:
        raise ToolError("invalid_arguments", "The transcript has no spoken words.")
    minutes = duration_seconds / 60
    rate = count / minutes
    paces = load_data("audio", "speech.toml")["pace"]
    pace: str | None = next((name for name, most in paces.items() if rate <= most), "very fast")
    if len(_UNSPACED_SCRIPT.findall(transcript)) > count:
        pace = None
        ctx.notice("This script puts no spaces between words, so the count is of phrases, and no pace is given.")
    elif rate > 400:
        ctx.notice("Hardly anyone speaks this fast. Check that duration_seconds is in seconds.")
    fillers, unclear = _count_fillers(tokens)
    return {
        "word_count": count,
        "words_per_minute": round(rate, 1),
        "pace": pace,
        "fillers": dict(fillers.most_common()),
        "filler_count": fillers.total(),
        "fillers_per_minute": round(fillers.total() / minutes, 1),
        "not_counted": dict(unclear.most_common()),
        "basis": "Filler lists and pace bands are English rules of thumb from data/audio/speech.toml. "
        "not_counted holds filler-like words that may be meant literally.",
    }
