"""A team's server, laptops that use it, and a proxy between them that records requests and can misbehave."""

import http.client
import json
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.crib import Crib
from tests.support.hooks import told
from tests.support.programs import git, run_toolcrib
from tests.support.sessions import Session
from toolcrib.interfaces.cli.hook import HookCommand
from toolcrib.server.hooks import Hook
from toolcrib.server.runtime import Runtime


class Proxy(ThreadingHTTPServer):
    """`fault` is None, an HTTP status, "silent", "cut", or for a delivery "deaf" (its reply is lost) or "slow"."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relaying)
        self.target, self.url = port, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.fault, self.closing = [], None, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def seen(self):
        return "\n".join(f"{path} {body.decode()}" for path, body in self.requests)

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Relaying(BaseHTTPRequestHandler):
    def do_POST(self):
        body, fault = self.rfile.read(int(self.headers["Content-Length"])), self.server.fault
        self.server.requests.append((self.path, body))
        status, answer = fault, self.headers["Authorization"].encode()  # as a careless error page would
        if fault == "silent" or (fault == "slow" and b'"deliver"' in body):
            self.server.closing.wait()
            return
        if fault == "cut":
            return
        if not isinstance(fault, int):
            with closing(http.client.HTTPConnection("127.0.0.1", self.server.target)) as onward:
                onward.request("POST", self.path, body, dict(self.headers))
                status, answer = (response := onward.getresponse()).status, response.read()
            if fault == "deaf" and b'"deliver"' in body:
                return
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", len(answer))
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(answer)

    def log_message(self, *_):
        pass


class Laptop:
    """A toolcrib home, a user's home and a clone. Hooks run in this process, each with a runtime of its own."""

    def __init__(self, folder, repository, origin, url, token):
        self.home, self.user, self.clone = folder / "toolcrib", folder / "user", folder / "shop"
        self.token, self.url, self.flags = token, url, {}
        for each in (self.home, self.user):
            each.mkdir(parents=True)
        git(folder, "clone", "-q", repository, self.clone)
        git(self.clone, "remote", "set-url", "origin", origin)

    def _settings(self):
        return {"home": self.home, "server": self.url, "token": self.token} | self.flags

    def crib(self):
        return Crib(self.clone, self._settings())

    def call(self, tool, **arguments):
        with self.crib() as crib:
            return crib.call(tool, **arguments)

    def hook(self, payload):
        command = HookCommand("claude-code", json.dumps(payload).encode())
        with Runtime.start(self._settings(), self.clone) as runtime, (hook := Hook(runtime)).running():
            command.run(runtime, hook)
        self.complaints = "\n".join(command.complaints)
        return json.loads(command.output or "{}")

    def session(self, **options):
        session = _HookedSession(self.user / ".claude" / "projects" / "shop", self.clone, **options)
        session.laptop = self
        return session

    def run(self, *words, env=None, **options):
        """The real command."""
        own = {"TOOLCRIB_HOME": str(self.home), "HOME": str(self.user), "USERPROFILE": str(self.user)}
        own |= {"TOOLCRIB_STORE": "", "TOOLCRIB_SERVER": self.url, "TOOLCRIB_TOKEN": self.token}
        return run_toolcrib(*words, cwd=self.clone, env=own | (env or {}), **options)

    @property
    def waiting(self):
        return len(list(self.home.glob("spool/*/*.json")))

    @property
    def on_disk(self):
        return "\n".join(file.read_bytes().decode("latin-1") for file in self.home.rglob("*") if file.is_file())


class _HookedSession(Session):
    def hook(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.cwd)}
        self.output = self.laptop.hook(payload | {"transcript_path": str(self.file)} | fields)
        return told(self.output)
