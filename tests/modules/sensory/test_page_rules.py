"""What a page may reach. The address that is refused is always a test's own second server."""

import base64
import hashlib
import socket
import threading
from contextlib import suppress

import pytest

from tests.support.programs import need

WRITES = """<p>still here</p><form method=post action=/form></form><script>
const inWorker = code => new Worker(URL.createObjectURL(new Blob([code])));
const socket = location.origin.replace("http", "ws") + "/socket";
fetch("/fetch", {method: "POST", body: "x"});
fetch("/override", {headers: {"X-HTTP-Method-Override": "DELETE"}});
navigator.sendBeacon("/beacon", "x");
new WebSocket(socket);
inWorker(`fetch("${location.origin}/worker", {method: "PUT"}); new WebSocket("${socket}")`);
onpagehide = () => fetch("/leaving", {method: "POST", keepalive: true});
setTimeout(() => document.forms[0].submit(), 400);
</script>"""


def echo_socket(request):
    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
    request.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
    request.wfile.write(b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n")
    length, mask = request.rfile.read(2)[1] & 127, request.rfile.read(4)
    text = bytes(byte ^ mask[index % 4] for index, byte in enumerate(request.rfile.read(length)))
    request.wfile.write(bytes([0x81, length]) + text.upper())
    request.close_connection = True


@pytest.fixture(params=["site", "tls_site"])
def any_site(request):
    return request.getfixturevalue(request.param)


def test_a_page_that_is_read_cannot_write_even_in_permissive_mode(browser, any_site):
    reply = browser.call("read_sensory_browse", url=any_site.page("/", WRITES))
    browser.call("read_sensory_browse", url=any_site.page("/next", "next"))
    assert reply["content"] == "still here"
    assert "mutate_sensory_interact" in reply["notices"][0]
    assert {seen.path for seen in any_site.seen} - {"/favicon.ico"} == {"/", "/next"}


def test_under_interact_a_page_may_post_and_open_a_socket(browser, any_site):
    any_site.handle("/socket", echo_socket)
    any_site.handle("/echo", lambda request: request.answer(request.body))
    page = """<body><script>
    fetch("/echo", {method: "POST", body: "posted"}).then(answer => answer.text()).then(text => {
      const socket = new WebSocket(location.origin.replace("http", "ws") + "/socket");
      socket.onopen = () => socket.send(text);
      socket.onmessage = event => document.body.textContent = event.data;
    })</script>"""
    assert browser.call("mutate_sensory_interact", url=any_site.page("/", page), actions=[])["final_text"] == "POSTED"


def test_a_named_tab_keeps_its_socket_between_calls(browser, site):
    """A development server's page reloads itself when its socket drops."""
    site.handle("/socket", echo_socket)
    page = """<body><script>socket = new WebSocket(`ws://${location.host}/socket`);
    socket.onmessage = event => document.body.textContent = event.data</script>"""
    browser.call("mutate_sensory_interact", url=site.page("/", page + "word " * 300), tab="app")
    echo = "new Promise(done => { socket.addEventListener('message', () => done()); socket.send('alive') })"
    actions = [{"type": "evaluate", "value": echo}, {"type": "close"}]
    assert browser.call("mutate_sensory_interact", tab="app", actions=actions)["final_text"] == "ALIVE"


def test_a_wrong_certificate_is_refused(browser, tls_site):
    url = tls_site.page("/", "secret").replace("127.0.0.1", "localhost")
    for tool in ("read_sensory_browse", "read_sensory_scrape"):
        assert "CERTIFICATE_VERIFY_FAILED" in browser.refusal(tool, url=url)["message"]


def test_the_browser_uses_the_users_proxy(browser, site, tls_site, monkeypatch):
    def tunnel(request):
        def carry(source, target):
            with suppress(OSError):
                while piece := source.recv(65536):
                    target.sendall(piece)

        with socket.create_connection(tls_site.server_address) as upstream:
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=carry, args=(upstream, request.connection), daemon=True).start()
            carry(request.connection, upstream)

    monkeypatch.setenv("ALL_PROXY", site.url)
    site.page("http://docs.test/", "by proxy")
    site.handle(tls_site.host, tunnel)
    assert browser.call("read_sensory_browse", url="http://docs.test/")["content"] == "by proxy"
    assert browser.call("read_sensory_browse", url=tls_site.page("/", "by tunnel"))["content"] == "by tunnel"
    assert "CONNECT" in [seen.method for seen in site.seen]


def test_no_navigation_leaves_the_allowed_host(fenced, other_site):
    crib, allowed = fenced
    for url in (
        other_site.url,
        allowed.redirect("/redirect", other_site.url),
        allowed.page("/script", f"<script>location = '{other_site.url}/a?b'</script>"),
        allowed.page("/refresh", f"<meta http-equiv=refresh content='0; url={other_site.url}'>"),
    ):
        assert f"--allow-host {other_site.host}" in crib.refusal("read_sensory_browse", url=url)["message"]
    assert not other_site.connections


@pytest.mark.parametrize("tool", ["read_sensory_browse", "mutate_sensory_interact"])
def test_no_request_of_the_page_leaves_it(fenced, other_site, tool):
    crib, allowed = fenced
    away = other_site.url
    allowed.redirect("/hop", away)
    page = f"""<link rel=preconnect href={away}><link rel=stylesheet href={away}/a.css><p>here</p>
    <img src=/hop><iframe src={away}/frame></iframe><script src={away}/a.js></script><script>
    fetch("{away}/fetch"); new WebSocket("ws://{other_site.host}"); new EventSource("{away}/events");
    new Worker(URL.createObjectURL(new Blob(['fetch("{away}/worker")']))); open("{away}/window", "", "noopener");
    const call = new RTCPeerConnection({{iceServers: [{{urls: "turn:{other_site.host}?transport=tcp", username: "a", credential: "b"}}]}});
    call.createDataChannel(""); call.setLocalDescription(); setTimeout(() => {{}}, 300)</script>"""  # noqa: E501
    reply = crib.call(tool, url=allowed.page("/", page), **({"actions": []} if "interact" in tool else {}))
    assert reply.get("content", reply.get("final_text")) == "here"
    assert any(other_site.host in notice for notice in reply["notices"])
    assert not other_site.connections


def test_a_page_cannot_show_a_local_file(browser, site, tmp_path):
    (local := tmp_path / "note.txt").write_text("LOCAL", encoding="utf-8")
    assert browser.refusal("read_sensory_browse", url=local.as_uri())["error"] == "permission_denied"
    assert (
        browser.refusal("read_sensory_browse", url=site.redirect("/r", local.as_uri()))["error"] == "permission_denied"
    )
    page = site.page("/", f"<p>here</p><iframe src='{local.as_uri()}'></iframe>")
    assert browser.call("read_sensory_browse", url=page)["content"] == "here"


def test_offline_and_private_refusals_need_no_browser(make_crib, site):
    for flags in ({"offline": True}, {"mode": "auto"}):
        crib = make_crib(browser="no-such-browser", **flags)
        assert crib.refusal("read_sensory_screenshot", url=site.url)["error"] == "permission_denied"


def test_interactive_mode_warns_of_a_private_address(make_crib, site):
    assert "private" in make_crib(mode="interactive").call("read_sensory_scrape", url=site.page("/", "a"))["warning"]


def test_an_installed_firefox_reads_under_the_same_rules(make_crib, site, other_site):
    firefox = make_crib(mode="auto", browser=need("firefox-esr"), allow_host=[site.host])
    page = site.page("/", f"{WRITES}<img src={other_site.url}/picture>")
    assert firefox.call("read_sensory_browse", url=page, timeout_ms=120_000)["content"] == "still here"
    assert {seen.method for seen in site.seen} == {"GET"}
    assert other_site.connections == 0
