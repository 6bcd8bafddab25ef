"""Connects this machine to a team's server, or disconnects it.

The URL and the token go in toolcrib's own home, where every client's hooks and server find them. So no client's config
ever holds the token.
"""

import getpass
import sys
from dataclasses import replace
from pathlib import Path

from toolcrib.core.environment import variables
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Settings, load_settings
from toolcrib.interfaces.installers.changes import Changes, read
from toolcrib.interfaces.installers.documents import TomlDocument
from toolcrib.server.runtime import STORE_FILE, Runtime
from toolcrib.server.team.client import outbox
from toolcrib.server.team.link import LinkError, is_exposed, refuse_exposure, token_of

_TOKEN_FILE = "team-token"
_KEYS = ("server", "token", "token_file", "plain_http")
_PATIENCE_S = 15.0


def connect(url: str, token_file: str | None, plain_http: bool, dry_run: bool) -> tuple[Changes, list[str]]:
    """The changes to make, and what to tell the person. The token is tried first."""
    with Runtime.start({"server": url, "token_file": token_file, "plain_http": plain_http}) as runtime:
        settings = runtime.settings
        config, changes = _config(settings.home), Changes()
        if not plain_http and _configured(config) != settings.server:  # that was granted to another server
            settings = replace(settings, plain_http=False)
        refuse_exposure(settings)
        if any(
            _normal(key) == "store" and not store.lower().startswith("http") for key, store in config.get([]).items()
        ):
            file = settings.home / "config.toml"
            raise ToolError("invalid_arguments", f"A server replaces the store. Take 'store' out of {file} first.")
        token, notes = ("", []) if dry_run else _proven_token(runtime, settings)
    if not dry_run:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _without(config, (*_KEYS, "store"))
    is_exposing = is_exposed(settings.server or "")
    for key, value in {"server": settings.server, "token_file": _TOKEN_FILE, "plain_http": is_exposing}.items():
        if value:
            config.put([key], value)
    changes.want(settings.home / _TOKEN_FILE, f"{token}\n{settings.server}\n")
    changes.want(settings.home / "config.toml", config.text)
    notes += ["Warning: the token and your prompts will cross the network unencrypted."] * is_exposing
    if (own := settings.home / STORE_FILE).exists() and _configured(_config(settings.home)) is None:
        notes.append(f"Your own store {own} stays as it is, and is not searched while you are connected.")
    for name in ("TOOLCRIB_STORE", "TOOLCRIB_SERVER"):
        if variables().get(name) and load_settings().server != settings.server:
            notes.append(f"Warning: {name} is set, and overrides this. Unset it wherever your clients start.")
    return changes, notes


def disconnect(home: Path) -> tuple[Changes, list[str]]:
    config, changes = _config(home), Changes()
    if config.get(["token_file"]) != _TOKEN_FILE and not (home / _TOKEN_FILE).exists():
        return changes, []  # it is not connected, or the person did that by hand
    settings = Settings(home, server=_configured(config))
    _without(config, _KEYS)
    changes.want(home / "config.toml", config.text if config.text.strip() else None)
    changes.want(home / _TOKEN_FILE, None)
    notes = ["This machine no longer uses the team's server. The token stays valid until it is revoked there."]
    for lane in filter(len, outbox(settings, "any").lanes()):
        notes.append(f"Writes not yet sent: {len(lane):,}. They go when you connect again, or delete {lane.folder}.")
    return changes, notes


def _proven_token(runtime: Runtime, settings: Settings) -> tuple[str, list[str]]:
    """A saved token that the server refuses is asked for again."""
    is_saved = settings.token_file == _TOKEN_FILE
    if not (settings.token or settings.token_file):
        settings = replace(settings, token=_typed_token())
    try:
        greeting = runtime.team.greet(settings, runtime.project, _PATIENCE_S)
    except LinkError as problem:
        if problem.awaited == "project":  # the token is good, and this folder may be no project at all
            return token_of(settings), [f"The token works, but not in this folder. {problem.message}"]
        if problem.awaited != "token":
            raise ToolError(problem.code, f"{problem.message} Nothing was changed.") from None
        if not is_saved:
            cause = problem.message.partition(" Get one")[0]
            raise ToolError(problem.code, f"{cause} Nothing was changed.") from None
        return _proven_token(runtime, replace(settings, token_file=None))
    return token_of(settings), [
        f"Connected to {settings.server}. You are {greeting['author']} in {greeting['project']}."
    ]


def _typed_token() -> str:
    if not (token := getpass.getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()).strip():
        ways = "Set TOOLCRIB_TOKEN, name a file with --token-file, or give it on stdin"
        raise ToolError("invalid_arguments", f"The team's server needs a live token. {ways}. Nothing was changed.")
    return token


def _config(home: Path) -> TomlDocument:
    try:
        return TomlDocument(read(home / "config.toml") or "")
    except ValueError as problem:
        raise ToolError("invalid_arguments", f"Can't edit {home / 'config.toml'}: {problem}.") from problem


def _configured(config: TomlDocument) -> str | None:
    return server if isinstance(server := config.get(["server"]), str) else None


def _without(config: TomlDocument, keys: tuple[str, ...]) -> None:
    for key in config.get([]):
        if _normal(key) in keys:
            config.delete([key])


def _normal(key: str) -> str:
    return key.lower().replace("-", "_")
