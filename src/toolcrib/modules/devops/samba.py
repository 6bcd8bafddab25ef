"""Writes one share of smb.conf. That format has no escapes, so what it can't hold is refused."""

import re
from functools import cache
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.values import one_line, truth

_FORBIDDEN_IN_NAMES = '%<>*?|/\\+=;:",[]'
_SPECIAL_SECTIONS = ("global", "globals", "homes", "printers", "ipc$")


@tool()
def read_devops_samba_config(
    ctx: ReadContext,
    share_name: Annotated[str, Arg("The name that clients see", max_length=80)],
    path: Annotated[str, Arg("The absolute path of the shared folder", max_length=4096)],
    users: Annotated[list[str] | None, Arg("Who may connect; @name is a group", max_length=500)] = None,
    options: Annotated[
        dict[str, Any] | None, Arg('Share parameters of smb.conf, such as {"read only": true}', max_length=200)
    ] = None,
) -> Result:
    """Write a Samba share for smb.conf, writable and closed to guests unless options say otherwise.
    Misspelt parameters are refused. Nothing is saved."""
    name = _share_name(share_name)
    settings = {"path": _path(path), **load_data("devops", "samba.toml")["defaults"]}
    if users:
        settings["valid users"] = _list("users", users)
    given: dict[str, str] = {}
    for spelling, value in (options or {}).items():
        key, text = _parameter(spelling, value)
        if key == "path" or (key == "valid users" and users):
            raise ToolError("invalid_arguments", f"options repeats '{key}', which has its own argument.")
        if given.setdefault(key, text) != text:
            raise ToolError("invalid_arguments", f"options sets '{key}' twice, to different values.")
    settings |= given
    for notice in _cautions(settings):
        ctx.notice(notice)
    lines = [f"[{name}]", *(f"    {key} = {value}" for key, value in settings.items())]
    return {
        "config": "\n".join(lines) + "\n",
        "next_steps": [
            "Append this to /etc/samba/smb.conf and check it with `testparm -s`.",
            "Each user needs a Unix account that can reach the folder, and `sudo smbpasswd -a USER`.",
            "On SELinux hosts, label the folder samba_share_t.",
            "Apply it with `sudo smbcontrol all reload-config`.",
        ],
    }


def _cautions(settings: dict[str, str]) -> list[str]:
    guests, listed = settings["guest ok"] == "yes", "valid users" in settings
    expanded = [key for key, value in settings.items() if re.search(r"%[A-Za-z$]", value)]
    cautions = {
        "Guests also need `map to guest = Bad User` under [global].": guests,
        "Anyone who can reach the server can write to this share.": (
            guests and not listed and settings["read only"] == "no"
        ),
        "`valid users` keeps guests out, although `guest ok` is set.": guests and listed,
        "No users were named, so every Samba account may connect.": not guests and not listed,
        f"Samba replaces % variables, such as %U, in: {', '.join(expanded)}.": bool(expanded),
    }
    return [text for text, applies in cautions.items() if applies]


def _share_name(given: str) -> str:
    name = _value("share_name", given.strip(" "))
    if found := sorted(set(name) & set(_FORBIDDEN_IN_NAMES)):
        raise ToolError("invalid_arguments", f"A share name can't hold {' '.join(found)}. Choose another name.")
    if _squashed(name) in _SPECIAL_SECTIONS:
        raise ToolError("invalid_arguments", f"[{name}] is a special section of smb.conf. Choose another name.")
    return name


def _path(path: str) -> str:
    if not path.startswith("/"):
        raise ToolError("invalid_arguments", f"path {path[:200]!r} must be absolute, as the server sees it.")
    # Samba trims a last space or quote, and joins the next line after a last backslash.
    return _value("path", path + "/" if path.endswith((" ", '"', "\\")) else path)


def _value(what: str, text: str) -> str:
    one_line(what, text)
    if "  " in text:
        raise ToolError("invalid_arguments", f"{what} has two spaces in a row, which Samba would read as one.")
    if text.rstrip().endswith("\\"):
        raise ToolError("invalid_arguments", f"{what} ends in a backslash, which would swallow the next line.")
    return text


def _list(what: str, items: list[str]) -> str:
    names = [part.strip(" ") for item in items for part in one_line(what, item).split(",")]
    if any(not name or '"' in name for name in names):
        raise ToolError("invalid_arguments", f"{what} has an empty name, or one with a double quote.")
    return " ".join(f'"{name}"' if re.search("[ ;]", _value(what, name)) else name for name in names)


def _squashed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


@cache
def _parameters() -> dict[str, tuple[str, str]]:
    """Each spelling, with the parameter that it sets and its kind."""
    data = load_data("devops", "samba.toml")
    kinds = {name: kind for kind, names in data["kinds"].items() for name in names}
    kinds |= dict.fromkeys(data["choices"], "choice")
    known = {name: (name, kind) for name, kind in kinds.items()}
    known |= {alias: known[name] for alias, name in data["synonyms"].items()}
    known |= {alias: (name, "opposite") for alias, name in data["opposites"].items()}
    return {_squashed(spelling): meaning for spelling, meaning in known.items()}


def _parameter(spelling: str, value: Any) -> tuple[str, str]:
    what = f"The option {spelling[:100]!r}"
    if re.fullmatch(r"\w+:\w[\w -]*\w", spelling, re.ASCII):  # a VFS module's own, such as fruit:time machine
        key, kind = _value(what, spelling), "text"
    elif _squashed(spelling) in _parameters():
        key, kind = _parameters()[_squashed(spelling)]
    else:
        hint = did_you_mean(spelling.lower(), [name for name, _ in _parameters().values()])
        raise ToolError("invalid_arguments", f"{what} is not a known parameter of a share.{hint}")
    if kind in ("flag", "opposite"):
        return key, "yes" if truth(what, value) == (kind == "flag") else "no"
    if kind == "list" and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return key, _list(what, value)
    if not isinstance(value, str | int):
        raise ToolError("invalid_arguments", f"{what} must be a single value.")
    text = ("yes" if value else "no") if isinstance(value, bool) else _value(what, str(value).strip(" "))
    if kind == "mode" and not re.fullmatch("0?[0-7]{3,4}", text):
        raise ToolError("invalid_arguments", f'{what} must be an octal mode, such as "0664".')
    if kind == "number" and not re.fullmatch("[0-9]{1,9}", text):
        raise ToolError("invalid_arguments", f"{what} must be a whole number.")
    if kind == "choice" and text.lower() not in (choices := load_data("devops", "samba.toml")["choices"][key]):
        raise ToolError("invalid_arguments", f"{what} must be one of {', '.join(choices)}.")
    return key, text.zfill(4) if kind == "mode" else text
