import pytest

SPEECH = "read_audio_speech_analysis"


@pytest.mark.parametrize(
    ("transcript", "fillers"),
    [
        (
            "Um, so, it was, like, huge, you know? Ummm... uh.",
            {"um": 2, "so": 1, "like": 1, "you know": 1, "uh": 1},
        ),
        ("I like this kind of umbrella. Do you know why? Turn right at the ER, 5 mm on.", {}),
        (
            "it was um like uh basically fine you know and cheap",
            {"um": 1, "like": 1, "uh": 1, "basically": 1, "you know": 1},
        ),
    ],
)
def test_fillers_are_told_from_literal_uses(crib, transcript, fillers):
    assert crib.call(SPEECH, transcript=transcript, duration_seconds=10)["fillers"] == fillers


@pytest.mark.parametrize(
    "transcript",
    [
        "We don’t ship 1,200 well-known bugs — ever.",
        "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>We don't ship</i> [music]\r\n\r\n"
        "2\r\n00:00:02,000 --> 00:00:03,000\r\n1,200 well-known bugs ever\r\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000 align:start\n<v Host>We don't ship 1,200 well-known bugs ever",
        "WEBVTT\nKind: captions\n\nNOTE made by\nan editor\n\nSTYLE\n::cue { color: red }\n\n"
        "intro-1\n00:01.000 --> 00:02.000\n \nWe don&#39;t ship&nbsp;1,200\n\n"
        "4f2a/17-0\n00:02.000 --> 00:03.000\n&gt;&gt; well-known bugs ever",
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}We don't ship 1,200 well-known bugs ever",
        "[00:01] Speaker 1: We don't ship (laughs)\n00:02 Host: 1,200 well-known bugs ever",
    ],
)
def test_only_spoken_words_count(crib, transcript):
    result = crib.call(SPEECH, transcript=transcript, duration_seconds=3)
    assert (result["word_count"], result["words_per_minute"], result["pace"]) == (7, 140, "conversational")


def test_unspaced_scripts_get_a_notice(crib):
    result = crib.call(SPEECH, transcript="今天我们来谈谈缓存的问题。", duration_seconds=3)
    assert result["pace"] is None and result["notices"]


def test_no_words(crib):
    assert crib.refusal(SPEECH, transcript="[music] ...", duration_seconds=3)["error"] == "invalid_arguments"
