"""Removes from a line what changes between runs of one failure, by the rules in data/trace/masks.toml."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from string import digits

from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.lines import wording
from toolcrib.kinds.error.patterns import Pattern, fold

# Stands for a folder that looks like a checkout. That is a guess, so such a failure is tied to its command.
CHECKOUT = "<checkout>"
_NEARBY = 100
_LONGEST_PATH = 400
_FIRST_EPHEMERAL_PORT = 32768
_HOST_ENDINGS = ("com", "org", "net", "io", "dev", "local", "internal", "invalid", "test", "example")
_PLACE_BEFORE = Pattern(
    r"(?i)\b(?:in|at|from|under|within|(?:in|source|working|root|project) directory|root(?:dir)?|cwd|repository)"
    r":? [\"'`(]?$|\w v[\d.]+ \($"
)
_ROUTE_BEFORE = Pattern(r"(?:GET|POST|PUT|PATCH|DELETE|HEAD|(?i:route|url|endpoint)):? [\"']?$")
_IS_THE_SUBJECT = Pattern(
    r"(?i)no such file|does(?: not|n't) exist|not a directory|permission denied|/s?bin/|route|http|request"
)
# A folder that projects have, unless it stands where people keep their checkouts.
_PROJECT_FOLDER = Pattern(
    r"(?<=/)(?:src|lib|config|conf|packages|services|tests?|fixtures|templates|assets|static|public|dist"
    r"|locales|migrations|scripts|include|docs)(?=(?:/[^/]+){1,3}$)"
)
_ABOVE_CHECKOUTS = Pattern(r"(?:^|/(?:home|Users)/[^/]+|~|/usr|/go|/root|/opt|/var|/srv|^[A-Za-z]:)/$")
_CHECKOUT = Pattern(
    r"(?i)(?:(?:[a-z]:)?/(?:home|users)/[^/]+|~|/root)(?:/(?:code|src|dev|projects?|work|workspace|repos|git))*/[^/.]+$"
    r"|/builds/[^/]+/[^/.]+$|/home/runner/work/([^/]+)/\1$|/(?:workspaces?|srv|var/www)/[^/.]+$|/(?:app|workspace)$"
)
_FIXED_PLACE = Pattern(r"/(?:etc|dev|sys|api|v\d)/")
_PACKAGES = Pattern(r".*/(?:node_modules|site-packages|dist-packages)/", "node_modules", "-packages")
_IN_TEMP = Pattern(r"(?i)(?:/te?mp|/var/folders/.*/T)/[^/]+$", "tmp", "temp", "/var/")
_RANDOM_PART = Pattern(r"^tmp\w{8}\b|(?<=[-_.])(?=[a-z]*[\dA-Z])[A-Za-z\d]{6,}\b|\d{4,}")
_NETWORK = Pattern(r"(?i)conn|dial|listen|bind|tcp|udp|host|addr|socket|refused|reach|server|proxy|in use")
_CODE_BEFORE = Pattern(r"(?i)(?:code|err(?:no|or)?|status|id|http|returned)[\"' ]{0,2}$")
_FILE_BEFORE = Pattern(r"(?:\.[A-Za-z]{1,4}|[Ff]ile)$")
_TEST_METHOD = Pattern(r"[A-Z]\w*(?:Tests?|IT)\.(?!java$|kt$|cs$|scala$|swift$|php$|groovy$)\w+$", "test", "it.")
_COMPARISON = Pattern(r"(?i)assert|expected|\bwant\b|\bgot\b|received:|actual|==|invalid")

Replacement = str | Callable[[re.Match[str]], str]


@lru_cache(maxsize=1024)
def mask(text: str) -> str:
    folded = fold(text)
    for pattern, replacement in _masks():
        if pattern.is_cued(folded) and (masked := pattern.compiled.sub(replacement, text)) != text:
            text, folded = masked, fold(masked)
    return text.strip(" :")


def mask_numbers(text: str) -> str:
    return re.sub(r"\d+", "<n>", text)


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 32) : found.start()]


def _around(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - _NEARBY) : found.end() + _NEARBY]


def _path(found: re.Match[str]) -> str:
    """Keep the name of the thing, and drop where the checkout happens to be."""
    path = re.sub(r"[/\\]+", "/", found[0][-_LONGEST_PATH:])
    full_stop = path[len(path.rstrip(".")) :]
    path = path.rstrip("./")
    name = path.rpartition("/")[2]
    folders = (folder.start() for folder in _PROJECT_FOLDER.compiled.finditer(path))
    inner = next((path[start:] for start in folders if not _ABOVE_CHECKOUTS.search(path[:start])), None)
    if _FIXED_PLACE.match(path) or (path.startswith("/") and _ROUTE_BEFORE.search(_before(found))):
        name = path
    elif package := _PACKAGES.match(path):
        name = path[package.end() :]
    elif inner:
        name = inner
    elif "." not in name and _PLACE_BEFORE.search(_before(found)) and not _IS_THE_SUBJECT.search(_around(found)):
        name = "<dir>"
    elif "." not in name and _CHECKOUT.match(path) and not _IS_THE_SUBJECT.search(_around(found)):
        name = CHECKOUT
    elif _IN_TEMP.search(path):
        name = _RANDOM_PART.compiled.sub("<tmp>", name)
    return name + full_stop


def _port(found: re.Match[str]) -> str:
    """`db:5432` is a port in a line about the network, and `code:1045` never is."""
    before = _before(found)
    if before.rpartition(".")[2] not in _HOST_ENDINGS and (
        _FILE_BEFORE.search(before) or _CODE_BEFORE.search(before) or not _NETWORK.search(_around(found))
    ):
        return found[0]
    return found[0].rstrip(digits) + (_service_port(found) or "<port>")


def _service_port(found: re.Match[str]) -> str:
    """The port that ends the match, if it names a service that could not be reached."""
    port = found[0][len(found[0].rstrip(digits)) :]
    line = found.string[max(0, found.start() - _LONGEST_PATH) : found.end() + _LONGEST_PATH]
    is_service = 1 < len(port) < 6 and int(port) < _FIRST_EPHEMERAL_PORT
    return f"<{port}>" if is_service and is_about_connecting(line) else ""


def is_about_connecting(text: str) -> bool:
    return bool(wording("connecting").match(text[: 3 * _LONGEST_PATH]))


def service_ports(text: str) -> list[str]:
    """The numbers in a command or a line of code that may be a service's port."""
    return [each for each in re.findall(r"(?<![\w.])[0-9]{4,5}(?![\w.])", text) if int(each) < _FIRST_EPHEMERAL_PORT]


def _with_port(host: str, found: re.Match[str]) -> str:
    port = _service_port(found) if found[0].rstrip(digits).endswith(":") else ""
    return f"{host}:{port}" if port else host


def _position(found: re.Match[str]) -> str:
    """`app.py:12` is a place in the source, while `node:18` and `max(1, 2):` are data."""
    name = re.split(r"[/\\]", found["name"])[-1]
    if _TEST_METHOD.match(name):
        return name
    is_file = "." in name or name.startswith("<") or name.lower().endswith(("file", "stdin"))
    return "" if is_file or found["position"].count(":") == 3 else found[0]


def _measure(found: re.Match[str]) -> str:
    """A time or a size is incidental, unless it is the very value that a check compared."""
    elapsed = re.search(r"(?i)(?:after|took|in|elapsed|within|\()[ :=]{0,2}$", _before(found))
    if _COMPARISON.search(_around(found)) and not elapsed:
        return found[0]
    return "<size>" if found[0].endswith("B") else "<duration>"


@cache
def _masks() -> list[tuple[Pattern, Replacement]]:
    functions: dict[str, Replacement] = {
        "@path": _path,
        "@port": _port,
        "@address": lambda found: _with_port("<address>", found),
        "@url_port": lambda found: _with_port(found[1], found),
        "@named_port": lambda found: found[1] + (_service_port(found) or "<port>"),
        "@position": _position,
        "@measure": _measure,
        "@numbers": lambda found: mask_numbers(found[0]),
    }
    listed = load_data("trace", "masks.toml")["masks"]
    return [(Pattern(source, *cues), functions.get(new, new)) for source, new, *cues in listed]
