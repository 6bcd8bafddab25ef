"""MCP servers driven over stdio: toolcrib, its peers, and a bare server of the same SDK."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from stores import PROJECT

Call = tuple[str, dict[str, Any]]

_BARE = """
import anyio, mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def list_tools(ctx, params):
    return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])

async def run():
    server = Server("bare", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(run)
"""
_QUIET = {
    "ORT_DISABLE_TELEMETRY": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "DO_NOT_TRACK": "1",
}
_MODEL_FILES = ("onnx/model.onnx", "tokenizer.json", "config.json", "tokenizer_config.json", "special_tokens_map.json")


class Server:
    """Started, greeted and asked for its tools, as a client does."""

    def __init__(self, command: list[str], env: dict[str, str], cwd: Path | None = None) -> None:
        self._ids = itertools.count(1)
        unwanted = ("TOOLCRIB_", "PYTHONDONTWRITEBYTECODE")  # an installed server starts from compiled files
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
        self.started = time.perf_counter()
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=inherited | _QUIET | env,
            cwd=cwd,
        )
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self._request("initialize", hello)
        self._send({"method": "notifications/initialized"})
        self._request("tools/list", {})
        self.listed_s = time.perf_counter() - self.started

    def _send(self, message: dict[str, Any]) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self._process.stdin.flush()

    def _request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        request_id = next(self._ids)
        self._send({"id": request_id, "method": method, "params": params})
        while (message := json.loads(self._process.stdout.readline())).get("id") != request_id:
            pass
        if "error" in message:
            raise RuntimeError(message)
        return message["result"]

    def call(self, call: Call) -> tuple[str, float]:
        """The reply's text, and the milliseconds that it took. A refusal is a reply too."""
        before = time.perf_counter()
        result = self._request("tools/call", {"name": call[0], "arguments": call[1]})
        return result["content"][0]["text"], 1000 * (time.perf_counter() - before)

    def resident_mb(self) -> float:
        process = psutil.Process(self._process.pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6

    def peak_mb(self) -> float:
        """The most that was ever resident. Only Linux tells."""
        status = Path(f"/proc/{self._process.pid}/status").read_text(encoding="utf-8")
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.stdin.close()
        try:
            self._process.wait(20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


@dataclass(frozen=True)
class Product:
    name: str
    start: Callable[[Path], Server]  # on the store in this folder
    add: Callable[[str], Call]
    search: Callable[[str], Call]


def bare() -> Server:
    return Server([sys.executable, "-c", _BARE], {})


def toolcrib(home: Path, **env: str) -> Server:
    """Without the day's backup, which would take a core from the first calls."""
    own = {"TOOLCRIB_HOME": str(home), "TOOLCRIB_BACKUPS": "0"}
    return Server([sys.executable, "-m", "toolcrib", "--project", PROJECT], own | env, home)


TOOLCRIB = Product(
    "toolcrib",
    toolcrib,
    lambda text: ("write_memory_add", {"text": text}),
    lambda text: ("read_memory_search", {"query": text, "limit": 10}),
)


def peers(work: Path, python: str) -> list[Product]:
    """Each is installed in an environment of its own. `python` must be able to load SQLite extensions."""
    service = _installed(work, python, "mcp-memory-service", "12.4.0")
    palace = _installed(work, python, "mempalace", "3.11.0")

    def start_service(home: Path) -> Server:
        env = {
            "MCP_MEMORY_BASE_DIR": str(home),
            "MCP_MEMORY_USE_ONNX": "1",
            "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
            "MCP_MDNS_ENABLED": "false",
        }
        return Server([str(service / "memory"), "server"], _own_home(home, "mcp_memory") | env, home)

    def start_palace(home: Path) -> Server:
        # Its update check is off until a user's config turns it on, and this home has no config.
        env = {"MEMPALACE_PALACE_PATH": str(home / "palace"), "MEMPALACE_EMBEDDING_MODEL": "minilm"}
        return Server([str(palace / "mempalace-mcp")], _own_home(home, "chroma") | env, home)

    return [
        Product(
            "mcp-memory-service 12.4.0",
            start_service,
            lambda text: ("memory_store", {"content": text}),
            lambda text: ("memory_search", {"query": text, "limit": 10}),
        ),
        Product(
            "mempalace 3.11.0",
            start_palace,
            lambda text: ("mempalace_add_drawer", {"wing": "bench", "room": "notes", "content": text}),
            lambda text: ("mempalace_search", {"query": text[:250], "limit": 10}),
        ),
    ]


def _installed(work: Path, python: str, package: str, version: str) -> Path:
    folder = work / "peers" / package
    if not list(folder.glob(f"lib/*/site-packages/{package.replace('-', '_')}-{version}.dist-info")):
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", python, folder], check=True)
        wanted = [f"{package}=={version}", "tokenizers<1", "onnxruntime"]
        subprocess.run([*uv, "pip", "install", "--python", folder / "bin/python", *wanted], check=True)
    return folder / "bin"


def _own_home(home: Path, cache: str) -> dict[str, str]:
    """A home folder with MiniLM's full-precision ONNX files where the peer would download them."""
    from huggingface_hub import hf_hub_download

    folder = home / ".cache" / cache / "onnx_models/all-MiniLM-L6-v2/onnx"
    if not folder.is_dir():
        folder.mkdir(parents=True)
        for name in (*_MODEL_FILES, "vocab.txt"):
            shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / Path(name).name)
    return {"HOME": str(home), "XDG_CONFIG_HOME": str(home / ".config"), "XDG_DATA_HOME": str(home / ".local/share")}
