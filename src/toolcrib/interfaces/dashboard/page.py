"""dashboard.html: how it is joined from its sources in dashboard/, and its content security policy.

The policy names the page's style and script by their hashes.
"""

import base64
import hashlib
import json
import re

from toolcrib.core.shipped import shipped_path
from toolcrib.kinds import descriptions

_META = re.compile(r'(<meta http-equiv="Content-Security-Policy" content=")[^"]*')
_INCLUDE = re.compile(r"^/\* include (\S+) \*/$", re.MULTILINE)
_DECLARED = "/* declared kinds */"


def policy_for(html: str) -> str:
    directives = [
        "default-src 'none'",
        f"script-src {_hashes(html, 'script')}",
        f"style-src {_hashes(html, 'style')}",
        "img-src data:",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    ]
    return "; ".join(directives)


def sealed_page() -> str:
    """The shipped page, with the policy that fits it as it is now."""
    return _sealed(shipped_path("dashboard.html").read_text(encoding="utf-8"))


def joined_page() -> str:
    """What dashboard.html should hold. Only a checkout has the sources."""

    def source(name: str) -> str:
        return shipped_path("dashboard", name).read_text(encoding="utf-8")

    # With `<` escaped, no declaration can end the script element.
    kinds = "".join(f"  {json.dumps(kind)},\n" for kind in descriptions()).replace("<", r"\u003c")
    html = _INCLUDE.sub(lambda include: source(include[1]), source("page.html"))
    return _sealed(html.replace(_DECLARED, f"const DECLARED_KINDS = [\n{kinds}];\n"))


def write_page() -> None:
    shipped_path("dashboard.html").write_text(joined_page(), encoding="utf-8", newline="\n")


def _sealed(html: str) -> str:
    lines = policy_for(html).replace("; ", ";\n  ")
    return _META.sub(lambda meta: meta[1] + lines, html, count=1)


def _hashes(html: str, tag: str) -> str:
    digests = (hashlib.sha256(body.encode()).digest() for body in re.findall(rf"<{tag}>(.*?)</{tag}>", html, re.S))
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
