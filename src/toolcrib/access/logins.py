"""Logins that a person saved for a project: one owner-only file for each site, outside the store."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from toolcrib.access.reach import Reach
from toolcrib.core.encoding import decode_json

IDENTITY_KEYS = ("origin", "name", "domain", "path", "partitionKey")  # of a cookie, or of an origin's storage
_SUFFIX = ".toolcrib-login"  # which the gate knows as a credential file


@dataclass(frozen=True)
class Login:
    project: str
    site: str  # the origin at which the person began
    saved_at: str
    state: dict[str, Any]  # cookies and storage, in Playwright's format


class Logins:
    def __init__(self, home: Path, project: str) -> None:
        self._folder = home / "logins"
        self._project = project

    def save(self, site: str, state: Mapping[str, Any]) -> Path:
        login = Login(self._project, site, datetime.now(UTC).isoformat(), dict(state))
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(_SUFFIX, dir=self._folder)  # made for its owner alone
        try:
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                json.dump(asdict(login), file)
            return Path(draft).replace(self._path(site))
        finally:
            Path(draft).unlink(missing_ok=True)

    def read(self) -> tuple[list[Login], list[str]]:
        """The logins, oldest first, and a notice for each file that can't be read."""
        logins, notices = [], []
        for path in self._paths():
            try:
                logins.append(_parsed(path.read_text(encoding="utf-8-sig")))
            except (OSError, ValueError, TypeError):
                notices.append(f"The saved login {path} can't be read. Delete it, and run `toolcrib login` again.")
        return sorted(logins, key=lambda login: login.saved_at), notices

    def has(self, site: str) -> bool:
        return self._path(site).exists()

    def remove(self, site: str | None) -> int:
        """One site's login, or all of the project's. Returns how many went."""
        paths = [path for path in self._paths() if site is None or path == self._path(site)]
        for path in paths:
            path.unlink(missing_ok=True)
        return len(paths)

    def _paths(self) -> list[Path]:
        return list(self._folder.glob(f"{_digest(self._project)}-*{_SUFFIX}"))

    def _path(self, site: str) -> Path:
        return self._folder / f"{_digest(self._project)}-{_digest(site)}{_SUFFIX}"


def usable_logins(reach: Reach, site: str | None) -> list[Login]:
    """Those that this call may use. A token holder gets none, and neither does a read that nobody oversees."""
    caller = reach.caller
    if caller.remote:
        return []
    saved = Logins(reach.settings.home, caller.project)
    if caller.mode == "auto" and not reach.may_write:
        if site and saved.has(site):
            reach.notice(f"The saved login for {site} is not used by a read_ tool in auto mode.")
        return []
    logins, notices = saved.read()
    for notice in notices:
        reach.notice(notice)
    return logins


def _parsed(text: str) -> Login:
    """Raises ValueError or TypeError unless all that toolcrib itself reads is there. The browser checks the rest."""
    login = Login(**decode_json(text))
    if not (isinstance(login.site, str) and isinstance(login.saved_at, str) and isinstance(login.state, dict)):
        raise TypeError("not a login")
    for part in ("cookies", "origins"):
        entries = login.state.get(part, [])
        if not (isinstance(entries, list) and all(map(_is_entry, entries))):
            raise TypeError(f"damaged {part}")
    return login


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(key, ""), str) for key in IDENTITY_KEYS)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
