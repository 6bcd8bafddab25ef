"""Which tools an install lets a client run without asking. They are named, since a glob would cover later ones."""

from toolcrib.clients.footprint import Options
from toolcrib.core.inventory import ToolSpec, inventory


def granted(options: Options) -> list[str]:
    """Of the compact list."""
    return [spec.name for spec in _listed(options, compact=True) if _is_granted(spec, options)]


def rules(options: Options, compact: bool) -> dict[str, str]:
    """`allow` or `ask`, for a client that takes globs."""
    whole = {"mutate": "ask"} | ({"write": "allow"} if options.grants_every_write else {})
    named = [spec for spec in _listed(options, compact) if spec.permission not in whole]
    verdicts = {spec.name: "allow" if _is_granted(spec, options) else "ask" for spec in named}
    return verdicts | {f"{permission}_*": verdict for permission, verdict in whole.items()}


def _listed(options: Options, compact: bool) -> list[ToolSpec]:
    served = (spec for spec in inventory().values() if spec.module in (*(options.modules or [spec.module]), "tools"))
    return [spec for spec in served if spec.is_listed(compact) and not spec.compat]


def _is_granted(spec: ToolSpec, options: Options) -> bool:
    if spec.permission == "write" and options.grants_every_write:
        return True
    if spec.reaches_out:
        return False
    return spec.permission == "read" or (spec.permission == "write" and spec.module != "verifier")
