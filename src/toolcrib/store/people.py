"""Tells apart the people who reach a shared store under a login that an image gave them all, such as `vscode`."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from toolcrib.core.errors import ToolError
from toolcrib.store.database import NO_PROJECT, Database
from toolcrib.store.places import git, host_name

STOCK_LOGINS = {
    *("root", "user", "admin", "administrator", "dev", "developer", "app", "agent", "sandbox", "docker", "runner"),
    *("vscode", "node", "codespace", "gitpod", "coder", "devcontainer", "jovyan", "vagrant", "pi"),
    *("ubuntu", "debian", "centos", "ec2-user", "azureuser", "cloud-user"),
}


def author_for(database: Database, login: str, home: Path) -> str:
    """The first person keeps the login, and what is stored under it. The others get it with a suffix.

    A person is known by their git address, which follows them into a new container, or else by their toolcrib home.
    """
    address = git(Path(home.anchor), "config", "--global", "--includes", "user.email").strip().lower()
    # Kept here too, so that it is known while the store is out of reach.
    note = home / "person" / _digest(f"{database.label}\n{login}\n{address}")
    with suppress(OSError):
        if known := note.read_text(encoding="utf-8"):
            return known
    signs = [f"address:{_digest(address)}"] * bool(address) + [f"home:{_home_id(home)}"]
    own = f"{login}-{_digest(signs[0])[:6]}"
    try:
        author = _claim(database, login, signs, own)
    except ToolError:
        return own
    with suppress(OSError):
        _write_whole(note, author)
    return author


def _claim(database: Database, login: str, signs: list[str], own: str) -> str:
    with database.writing_in(NO_PROJECT) as connection:
        people: dict[str, str] = dict(connection.rows("SELECT sign, author FROM people WHERE login = ?", (login,)))
        addressed = {author for sign, author in people.items() if sign.startswith("address:")}
        by_home = people.get(signs[-1])
        author = people.get(signs[0]) or (by_home if by_home not in addressed else None) or (own if people else login)
        sql = "INSERT INTO people (login, sign, author) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        connection.run_many(sql, [(login, sign, author) for sign in signs])
    return author


def _home_id(home: Path) -> str:
    path, fresh = home / "person" / "id", os.urandom(8).hex()
    try:
        for folder in (home, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (draft := path.with_name(fresh)).write_text(fresh, encoding="utf-8")
        with suppress(OSError):  # of two processes that start together, one wins
            os.link(draft, path)
        draft.unlink()
        return path.read_text(encoding="utf-8")
    except OSError:
        return host_name()


def _write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}-{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
