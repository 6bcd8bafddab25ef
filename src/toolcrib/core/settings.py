"""Settings, from the flags, then the environment, then the user's config; a project can only tighten them."""

import os
import re
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import field, replace
from fnmatch import filter as matching
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast

from toolcrib.core.environment import variables
from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.inventory import did_you_mean, inventory, module_summaries, names_module
from toolcrib.core.toolset import Toolset

Mode = Literal["auto", "interactive", "permissive"]
MODES: tuple[Mode, ...] = ("auto", "interactive", "permissive")  # tightest first
COMPAT_NAMES = ("lme", "agentic-memory")
PROJECT_CONFIG = ".toolcrib.toml"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_BUDGET = 100_000
_LEAST_HOOK_WAIT_MS = 100  # with less, a healthy store would count as silent
_BUDGETS = ("brief_budget", "prompt_budget")
_DESTINATIONS, _CREDENTIALS = {"store", "server"}, {"token", "token_file"}
_TOKEN = r"crib_[\w-]{30,}"
_SERVER_URL = r"(?P<site>https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?)(?P<path>(?:/[\w.~%-]*)*)"

# Each key of config.toml with its type. A str or int key is also read from TOOLCRIB_<KEY>.
_KEYS: dict[str, type] = {
    "mode": str,
    "permissive": bool,
    "modules": list,
    "extensions": list,
    "compact": bool,
    "narrow_hints": bool,
    "compat": list,
    "project": str,
    "author": str,
    "allow_path": list,
    "allow_host": list,
    "offline": bool,
    "capture": bool,
    "brief_budget": int,
    "prompt_budget": int,
    "hook_wait_ms": int,
    "http": str,
    "public_host": list,
    "allow": list,
    "ask": list,
    "deny": list,
    "store": str,
    "server": str,
    "token": str,
    "token_file": str,
    "plain_http": bool,
    "backups": int,
    "embedder": str,
    "embed_url": str,
    "embed_key": str,
    "browser": str,
    "searxng_url": str,
}
VARIABLES = ("TOOLCRIB_HOME", *(f"TOOLCRIB_{key.upper()}" for key in _KEYS if _KEYS[key] is str))


@frozen()
class Rules:
    """Tool globs that refine auto and interactive mode."""

    allow: tuple[str, ...] = ()
    ask: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    project_ask: tuple[str, ...] = ()  # unlike `ask`, never opens what the mode refuses


@frozen()
class Settings:
    home: Path
    mode: Mode = "interactive"
    rules: Rules = field(default_factory=Rules)
    modules: tuple[str, ...] = ()  # empty serves all
    extensions: tuple[str, ...] = ()  # the modules of other packages that the user trusts
    compact: bool = False
    narrow_hints: bool = False
    compat: tuple[str, ...] = ()
    project: str | None = None
    author: str | None = None
    allow_path: tuple[str, ...] = ()
    allow_host: tuple[str, ...] = ()
    offline: bool = False
    capture: bool = True
    brief_budget: int = 4000  # in characters; 0 turns it off
    prompt_budget: int = 2000
    hook_wait_ms: int = 600  # after a hook began, which leaves the rest of a second for its answer
    http: str | None = None
    public_host: tuple[str, ...] = ()
    store: str | None = field(default=None, repr=False)
    server: str | None = None  # the URL of a team's server, which then takes the store's place
    token: str | None = field(default=None, repr=False)
    token_file: str | None = None
    plain_http: bool = False
    backups: int | None = None  # how many daily ones are kept; the default depends on the back end
    embedder: str | None = None
    embed_url: str | None = None
    embed_key: str | None = field(default=None, repr=False)
    browser: str | None = None
    searxng_url: str | None = None

    @cached_property
    def tools(self) -> Toolset:
        return Toolset(self.extensions, self.rules.deny + self.rules.ask + self.rules.project_ask)


def tighter(first: Mode, second: Mode) -> Mode:
    return min(first, second, key=MODES.index)


def default_home() -> Path:
    if named := variables().get("TOOLCRIB_HOME"):
        return Path(os.path.expanduser(named)).absolute()  # noqa: PTH111 - pathlib's raises for an unknown user
    from platformdirs import user_data_path

    return user_data_path("toolcrib", appauthor=False)


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    """Read the user's settings. `flags` has the config's keys; unset ones are ignored."""
    home = Path(flags["home"]) if flags and flags.get("home") else default_home()
    given = {key: value for key, value in (flags or {}).items() if key in _KEYS and value}
    named = {key: variables().get(f"TOOLCRIB_{key.upper()}") for key in _KEYS if _KEYS[key] in (str, int)}
    environment = {key: value for key, value in named.items() if value}
    values = _read_config(home / "config.toml")
    enabled = values.get("extensions", ())
    values = _layered(
        values, _checked(environment, "the TOOLCRIB_ variables", enabled), _checked(given, "the command line", enabled)
    )
    if "lme" in values.get("compat", ()) and not values.keys() & {"embedder", "embed_url"}:
        from toolcrib.core.lme_settings import embedder_settings

        values |= embedder_settings()
    rules = Rules(**{key: values.pop(key, ()) for key in ("allow", "ask", "deny")})
    return Settings(home=home, rules=rules, **values)


def _layered(*layers: dict[str, Any]) -> dict[str, Any]:
    """The last wins. A token that was set beside one server's URL is never sent to another."""
    values: dict[str, Any] = {}
    token_is_for = None
    for layer in layers:
        for alternatives in (_DESTINATIONS, _CREDENTIALS):
            if layer.keys() & alternatives:
                values = {key: value for key, value in values.items() if key not in alternatives}
        values |= layer
        token_is_for = layer.get("server") if layer.keys() & _CREDENTIALS else token_is_for
    is_anothers = token_is_for not in (None, values.get("server"))
    return {key: value for key, value in values.items() if not (is_anothers and key in _CREDENTIALS)}


def tightened_by_project(settings: Settings, start: Path, root: Path) -> Settings:
    """Apply each .toolcrib.toml from the start folder up to the project root."""
    for folder in (start, *start.parents):
        if not folder.is_relative_to(root):
            break
        values = _read_config(folder / PROJECT_CONFIG, settings.extensions)
        rules = replace(
            settings.rules,
            deny=settings.rules.deny + values.pop("deny", ()),
            project_ask=settings.rules.project_ask + values.pop("ask", ()),
        )
        mode = tighter(settings.mode, values.pop("mode", settings.mode))
        offline = values.pop("offline", False) or settings.offline
        capture = values.pop("capture", True) and settings.capture
        budgets: dict[str, Any] = {
            key: min(values.pop(key), getattr(settings, key)) for key in _BUDGETS if key in values
        }
        settings = replace(settings, rules=rules, mode=mode, offline=offline, capture=capture, **budgets)
        if values:
            print(
                f"toolcrib: ignored {', '.join(values)} in {folder / PROJECT_CONFIG}: "
                "a project can only tighten mode, deny, ask, offline, capture and the budgets.",
                file=sys.stderr,
            )
    return settings


def _read_config(path: Path, enabled: tuple[str, ...] | None = None) -> dict[str, Any]:
    """`enabled` are the user's extensions, when the file is not the user's own."""
    try:
        parsed = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as problem:
        raise ToolError(
            "invalid_arguments", f"Can't read {path} as UTF-8 TOML: {problem}. Correct or remove the file."
        ) from problem
    values = _checked(parsed, str(path), enabled or ())
    enabled = values.get("extensions", ()) if enabled is None else enabled
    for glob in values.get("deny", ()) + values.get("ask", ()):
        # A rule that names an extension is checked when that loads, which a hook never waits for.
        if matching(inventory(), glob.lower()) or any(names_module(glob, name) for name in enabled):
            continue
        if not matching(known := list(Toolset(enabled).specs), glob.lower()):
            raise _refusal(str(path), f"the rule '{glob}' matches no tool.{did_you_mean(glob, known)}")
    return values


def _checked(raw: Mapping[str, Any], origin: str, enabled: tuple[str, ...]) -> dict[str, Any]:
    """Refuse what can't be understood: a mistyped rule or mode must not fall back to something looser."""
    values: dict[str, Any] = {}
    for spelling, value in raw.items():
        key = spelling.lower().replace("-", "_")
        if key not in _KEYS:
            raise _refusal(origin, f"'{spelling}' is not a setting.{did_you_mean(key, list(_KEYS))}")
        if key in values:
            raise _refusal(origin, f"'{key}' is set twice.")
        values[key] = _typed(key, value, origin)
    if values.pop("permissive", False) and values.setdefault("mode", "permissive").lower() != "permissive":
        raise _refusal(origin, f"'permissive' contradicts mode '{values['mode']}'.")
    if "mode" in values:
        values["mode"] = cast(Mode, _choice("mode", values["mode"], MODES, origin))
    if values.keys() & (_DESTINATIONS | _CREDENTIALS):
        values = _with_team_checked(values, origin)
    if "extensions" in values:
        values["extensions"] = _names(values["extensions"])
    modules = (*module_summaries(), *enabled, *values.get("extensions", ()))
    for key, choices in (("modules", modules), ("compat", COMPAT_NAMES)):
        if key in values:
            values[key] = tuple(_choice(key, name, choices, origin) for name in _names(values[key]))
    return values


def _with_team_checked(values: dict[str, Any], origin: str) -> dict[str, Any]:
    """No value is quoted, since a token may have been put in the wrong place."""
    values = {key: value for key, value in values.items() if value or key not in ("server", *_CREDENTIALS)}
    for first, second in (("store", "server"), ("token", "token_file")):
        if values.get(first) and second in values:
            raise _refusal(origin, f"set '{first}' or '{second}', not both.")
    if values.get("store", "").strip().lower().startswith(("http://", "https://")):
        values["server"] = values.pop("store")
    if re.fullmatch(_TOKEN, values.get("token_file", "").strip()):
        raise _refusal(origin, "the token's file was given as a token. Name a file, or set TOOLCRIB_TOKEN.")
    if "server" in values:
        parts = re.fullmatch(_SERVER_URL, values["server"].strip(), re.IGNORECASE | re.ASCII)
        if not parts or int(parts["port"] or 0) > 65535 or re.search(_TOKEN, parts[0]):
            form = "a URL such as https://crib.example.com, with no login, token or query in it"
            raise _refusal(origin, f"'server' must be {form}.")
        values["server"] = parts["site"].lower() + parts["path"].rstrip("/").removesuffix("/mcp")
    return values


def _names(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip().lower() for item in items for name in item.split(",") if name.strip())


def _typed(key: str, value: Any, origin: str) -> Any:
    if _KEYS[key] is list:
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            return tuple(item.strip() for item in items)
    elif _KEYS[key] is int:
        least = _LEAST_HOOK_WAIT_MS * (key == "hook_wait_ms")
        if re.fullmatch("[0-9]{1,6}", str(value).strip()) and least <= int(value) <= MOST_BUDGET:
            return int(value)
        unit = " of characters" * (key in _BUDGETS)
        raise _refusal(origin, f"'{key}' must be a whole number{unit} from {least} to {MOST_BUDGET}.")
    elif isinstance(value, _KEYS[key]):
        return value
    expected = {list: "a list of strings", bool: "true or false", str: "a string"}[_KEYS[key]]
    raise _refusal(origin, f"'{key}' must be {expected}.")


def _choice(key: str, value: str, choices: tuple[str, ...], origin: str) -> str:
    if (choice := value.strip().lower()) in choices:
        return choice
    raise _refusal(origin, f"{key} '{value}' is not one of {', '.join(choices)}.")


def _refusal(origin: str, problem: str) -> ToolError:
    return ToolError("invalid_arguments", f"In {origin}: {problem}")
