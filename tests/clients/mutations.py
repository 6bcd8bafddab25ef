"""Damages JSON, by its structure or by its bytes."""

import json

DEEP = "<deep>"  # stands for more nesting than json.dumps can write
ODD_VALUES = [
    *(None, True, -1, 10**30, 1e300, float("nan"), [], [[]], [None], ["a"], {}, {"type": {}}, DEEP),
    *("", " ", "\0\ud800", "\udc00", "x" * 5000, "\n" * 3000, "<private>", "'; --", "../..", "C:\\Users\\Zoë\\app.py"),
    *("0001-01-01T00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-02-30T10:00:00Z", "\\\\?\\UNC\\host\\share"),
]
ODD_BYTES = [b"\0", b"\0" * 500, b"\xff\xfe", b"\xed\xa0\x80", b"\n", b"\r", b'"', b"[" * 5000]
GONE = object()


def places(value, path=()):
    """The key path of every value inside, with that value."""
    for key, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key), each
        yield from places(each, (*path, key))


def replaced(value, path, new):
    copy, (key, *rest) = value.copy(), path
    if rest or new is not GONE:
        copy[key] = replaced(value[key], rest, new) if rest else new
    else:
        del copy[key]
    return copy


def mutated(value, chance):
    """A copy in which one value is gone, is odd, or has odd text added."""
    if not (found := list(places(value))):
        return value
    (path, old), odd = chance.choice(found), chance.choice([GONE] * 5 + ODD_VALUES)
    is_added = isinstance(old, str) and isinstance(odd, str) and chance.random() < 0.5
    return replaced(value, path, old + odd if is_added else odd)


def encoded(value, chance):
    return (
        json.dumps(value).replace(f'"{DEEP}"', "[" * (depth := chance.choice([300, 700, 5000])) + "]" * depth).encode()
    )


def damaged_line(line, chance):
    """The bytes of a JSON value, mutated once."""
    if chance.random() < 0.85:
        return encoded(mutated(line, chance), chance)
    raw = json.dumps(line).encode()
    at = chance.randrange(len(raw))
    return chance.choice([raw[:at], raw[at:], raw[:at] + chance.choice(ODD_BYTES) + raw[at:]])


def is_storable(event):
    """Every text is one that both back ends take."""
    not_text = ("exit_code", "duration_ms", "unfinished", "truncated")
    texts = [value for name, value in vars(event).items() if name not in not_text]
    return all(isinstance(text, str) and b"\0" not in text.encode() for text in texts)
