"""lme's own variables, honoured under `--compat lme`."""

from pathlib import Path

from toolcrib.core.environment import variables
from toolcrib.core.errors import ToolError

_FOLDER = "~/.living-memory"


def lme_variables() -> dict[str, str]:
    """From the environment, then from lme's .env file."""
    from dotenv import dotenv_values  # here, so that other servers start without it

    path = Path(_FOLDER, ".env").expanduser()
    try:
        filed = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except (OSError, ValueError) as problem:
        raise ToolError("invalid_arguments", f"Can't read {path} as UTF-8 text: {problem}.") from problem
    pairs = (*filed.items(), *variables().items())
    return {name: value for name, value in pairs if name.startswith("LME_") and value}


def embedder_settings() -> dict[str, str | None]:
    """lme's endpoint, if it names one. Its key goes to that endpoint alone."""
    variables = lme_variables()
    names = {"embed_url": "LME_BASE_URL", "embed_key": "LME_API_KEY", "embedder": "LME_EMBED_MODEL"}
    return {key: variables.get(name) for key, name in names.items()} if "LME_BASE_URL" in variables else {}


def snapshot_path() -> Path | None:
    if named := lme_variables().get("LME_SNAPSHOT"):
        return Path(named).expanduser().absolute()
    usual = Path(_FOLDER, "brain.json").expanduser()
    return usual if usual.exists() else None
