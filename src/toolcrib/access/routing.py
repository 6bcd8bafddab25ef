"""How a URL is reached: at which checked addresses, or through which of the user's proxies."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network
from urllib.request import getproxies, proxy_bypass

import httpx2

from toolcrib.access import addresses
from toolcrib.access.addresses import Address
from toolcrib.access.deadline import Deadline
from toolcrib.core.errors import ToolError

# Given a host, its port and addresses, and whether they will be dialled directly: those that may be.
Admit = Callable[[str, int, list[Address], bool], list[Address]]

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)


@dataclass(frozen=True)
class Route:
    addresses: list[Address]
    proxy: httpx2.Proxy | None


def web_url(text: str) -> httpx2.URL:
    """Parse an http or https URL. Without a scheme it is https, or http for a local address."""
    text = text.strip()
    try:
        if not _SCHEME.match(text):
            guess = httpx2.URL(f"https://{text}")
            local = guess.port not in (None, 443) or addresses.known_addresses(guess.host)
            text = f"{'http' if local else 'https'}://{text}"
        require_web_scheme(text)
        url = httpx2.URL(text)
        if not url.host or "%" in url.host or (url.port is not None and not 0 < url.port < 65536):
            raise ValueError("it needs a host name, and a port from 1 to 65535")
    except (httpx2.InvalidURL, ValueError) as problem:
        raise ToolError("invalid_arguments", f"That is not a usable URL: {str(problem)[:200]}.") from problem
    return url


def require_web_scheme(link: str) -> None:
    if _SCHEME.match(link) and not link.lower().startswith(("http:", "https:")):
        raise ToolError(
            "permission_denied",
            f"Only http and https URLs are fetched, not {link.partition(':')[0][:40]}:. "
            "For a local file, use read_sensory_read_file.",
        )


def site_of(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode('ascii')}"


def host_and_port(url: httpx2.URL) -> tuple[str, int]:
    return url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)


def find_route(url: httpx2.URL, admit: Admit, deadline: Deadline) -> Route:
    """Resolve the name once, and have the result checked. Only the returned addresses may be dialled."""
    host, port = host_and_port(url)
    addresses.refuse_forbidden(host, [])
    found = addresses.known_addresses(host) or deadline.run(lambda: addresses.look_up(host))
    proxy = proxy_for(url)
    if not found and not proxy:
        raise ToolError("upstream_error", f"The name {host} does not resolve. Check its spelling and the network.")
    return Route(admit(host, port, found, proxy is None), proxy)


def proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    """The proxy that the environment or the system names for this URL."""
    settings = getproxies()
    named = settings.get(url.scheme) or settings.get("all")
    if not named or _bypasses_proxy(url, settings.get("no", "")):
        return None
    with suppress(httpx2.InvalidURL, ValueError):
        proxy = httpx2.Proxy(named if "://" in named else f"http://{named}")
        if proxy.url.scheme in ("http", "https") and proxy.url.host:
            return proxy
    raise ToolError(
        "unsupported",
        f"The proxy setting is not an http:// or https:// URL. Set {url.scheme.upper()}_PROXY to one, "
        f"or add {url.host} to NO_PROXY.",
    )


def _bypasses_proxy(url: httpx2.URL, no_proxy: str) -> bool:
    host, port = host_and_port(url)
    for entry in no_proxy.split(","):
        with suppress(ValueError):  # urllib knows names, but not ranges
            network = ip_network(entry.strip(), strict=False)
            if any(address in network for address in addresses.known_addresses(host)):
                return True
    return bool(proxy_bypass(addresses.authority(host, port)))
