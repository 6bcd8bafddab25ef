"""The made-up forms of secret_forms.txt, filled in with random values."""

import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

_ALPHANUMERIC = string.ascii_letters + string.digits
_ALPHABETS = {
    "an": _ALPHANUMERIC,
    "b64": f"{_ALPHANUMERIC}+/",
    "url": f"{_ALPHANUMERIC}-_",
    "low": string.ascii_lowercase + string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "num": string.digits,
}
_WORDS = ("marmalade", "walrus", "thunder", "pelican", "saffron", "glacier", "trombone", "juniper", "lantern")
_CONTROLS = str.maketrans({"⏎": "\n", "⇥": "\t", "␛": "\x1b", "¦": None})
_TELLING_CHARS = 5

# Each of these, repeated, makes some rule start again and again.
HOSTILE = [
    *("a", "key", "key=", "token ", "password=", "password: ", "password is ", 'password="', "pw:a", "Authorization: "),
    *(
        "://a:",
        "://",
        ":a",
        "eyJ-",
        "eyJaaaaaaaaa.",
        "sk-",
        "-sk-a1",
        "Cookie: a=",
        "bearer ",
        "\x1b[0m",
        "[REDACTED:token]",
    ),
    *(
        "mysql -pabc ",
        " -p",
        "curl -u ",
        "echo chpasswd ",
        "kind: Secret\n",
        "kind: Secret\ndata:\n ",
        "a:b@tcp",
        "login(",
    ),
    *("-----BEGIN PRIV" + "ATE KEY-----", "name: secret\n", "password for a ", "key=q8Zr2LmX9vTb4KpW7nYc ", " ", "\\"),
]


class Form(NamedTuple):
    text: str
    values: list[str]

    def leaks_in(self, redacted):
        """Whether any telling piece of a value is left."""
        pieces = (
            value[n : n + _TELLING_CHARS] for value in self.values for n in range(len(value) - _TELLING_CHARS + 1)
        )
        return any(piece in redacted for piece in pieces)


def _value(shape, chance):
    if shape == "word":
        return "".join(chance.sample(_WORDS, chance.randint(1, 2)))
    if shape == "weak":
        word = chance.choice(_WORDS)
        return f"{chance.choice([word, word.title()])}{chance.randint(1, 2030)}"
    if shape == "pw":
        characters = chance.choices(_ALPHANUMERIC, k=chance.randint(8, 14)) + chance.choices("!@#$%^&*-_+", k=2)
        characters.append(chance.choice(string.digits))
        return chance.choice(string.ascii_letters) + "".join(chance.sample(characters, len(characters)))
    if shape == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    alphabet, length = shape.split()
    return "".join(chance.choices(_ALPHABETS[alphabet], k=int(length)))


def _filled(line, seed):
    chance, parts = random.Random(f"{seed}{line}"), re.split("«(.*?)»", line[2:].translate(_CONTROLS))
    parts[1::2] = [_value(shape, chance) for shape in parts[1::2]]
    return Form("".join(parts), parts[1::2])


def _lines(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [[line for line in lines if line.startswith(sign)] for sign in ("+ ", "- ")]


def forms(seed=0):
    """The secrets and their harmless twins."""
    return [[_filled(line, seed) for line in side] for side in _lines("secret_forms.txt")]


def examples():
    """The secrets and the harmless texts of secret_examples.txt."""
    return [[_filled(line, 0) for line in side] for side in _lines("secret_examples.txt")]
