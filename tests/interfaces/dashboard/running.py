"""A real `toolcrib dashboard` process, and a real Chromium."""

import json
import os
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.programs import TOOLCRIB, need
from toolcrib.clients import all_clients

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Dashboard:
    process: subprocess.Popen
    url: str

    @property
    def origin(self):
        return self.url.partition("/#")[0]

    @property
    def token(self):
        return self.url.partition("#token=")[2]

    def request(self, path, body=None, **headers):
        """The status, headers and text of a GET, or with a body a POST."""
        try:
            response = _DIRECT.open(urllib.request.Request(self.origin + path, body, headers), timeout=60)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.headers, response.read().decode()

    def ask(self, name, /, **question):
        body = json.dumps(question).encode()
        status, _, text = self.request(f"/api/{name}", body, Authorization=f"Bearer {self.token}")
        assert status == 200, text
        return json.loads(text)


@contextmanager
def dashboard(home, cwd, *flags, **variables):
    """An empty project's page looks for transcripts, so the process gets a user's folder without any."""
    foreign = ("TOOLCRIB_", "CLAUDE_", *(prefix for client in all_clients() for prefix in client.variables))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    own = {"TOOLCRIB_HOME": str(home), "TOOLCRIB_EMBEDDER": "none", "TOOLCRIB_AUTHOR": "dev"}
    own |= dict.fromkeys(("HOME", "USERPROFILE"), str(home / "user"))
    command = [*TOOLCRIB, "dashboard", "--port", "0", *flags, *["--no-open"] * ("BROWSER" not in variables)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=cwd, env=inherited | own | variables, **pipes) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield Dashboard(process, url)
        finally:
            process.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-gpu", "--no-proxy-server"]
    quiet.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=need("chromium"), args=quiet) as browser:
        yield browser
