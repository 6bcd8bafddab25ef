"""Runs the real clients headless, in an environment where they can find no real key or endpoint."""

import json
import os
import subprocess

from tests.support.mock_model import MockModel
from tests.support.programs import TOOLCRIB, need


def _codex_options(model):
    settings = (
        'model="gpt-5.5"',
        'model_provider="mock"',
        f'model_providers.mock={{name="mock", base_url="{model.url}/v1", wire_api="responses"}}',
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
        "features.plugins=false",
    )
    return [word for setting in settings for word in ("-c", setting)]


class Desk:
    """One user's machine: a temporary HOME for every client."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.env = {name: os.environ[name] for name in ("PATH", "TOOLCRIB_HOME", "TOOLCRIB_EMBEDDER")} | {
            "HOME": str(folder),
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
        }

    def run(self, *command, cwd=None, env=None):
        cwd = cwd or self.folder
        finished = subprocess.run(
            [str(word) for word in command],
            cwd=cwd,
            env=self.env | {"PWD": str(cwd)} | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=200,
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def toolcrib(self, *words, **options):
        return self.run(*TOOLCRIB, *words, **options)

    def claude(self, cwd, prompt, script=(), flags=(), env=None):
        with MockModel(script) as model:
            command = (need("claude"), "-p", prompt, "--allowedTools", "Bash", *flags)
            self.run(*command, cwd=cwd, env={"ANTHROPIC_BASE_URL": model.url} | (env or {}))
        return model

    def opencode(self, cwd, prompt, script=()):
        need("rg")
        with MockModel(script) as model:
            provider = {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
                "models": {"model": {}},
            }
            config = {"provider": {"mock": provider}, "enabled_providers": ["mock"]}
            config |= {"model": "mock/model", "small_model": "mock/model"}
            self.run(need("opencode"), "run", prompt, cwd=cwd, env={"OPENCODE_CONFIG_CONTENT": json.dumps(config)})
        return model

    def codex(self, cwd, prompt, script=(), flags=()):
        """Without its sandbox, which needs kernel features that a container may lack."""
        with MockModel(script) as model:
            (self.folder / ".codex").mkdir(exist_ok=True)
            self.run(
                need("codex"),
                "exec",
                *_codex_options(model),
                "--sandbox",
                "danger-full-access",
                *flags,
                prompt,
                cwd=cwd,
            )
        return model

    def trust_codex_hooks(self, cwd):
        """What the person does under /hooks: Codex lists each hook with its hash, which then goes in its config."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(cwd)]}},
        ]
        command = [need("codex"), "app-server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            MockModel() as model,
            subprocess.Popen([*command, *_codex_options(model)], env=self.env, **pipes) as server,
        ):
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]["data"][
                0
            ]
        assert (listed["warnings"], listed["errors"]) == ([], [])
        with (self.folder / ".codex" / "config.toml").open("a", encoding="utf-8") as config:
            for hook in listed["hooks"]:
                config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def gemini(self, cwd, prompt, script=(), flags=()):
        self.set_up_gemini(cwd)
        with MockModel(script) as model:
            command = (need("gemini"), "-m", "gemini-2.5-flash", *flags, "-p", prompt)
            env = {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_NO_RELAUNCH": "true"}
            self.run(*command, cwd=cwd, env=env)
        return model

    def set_up_gemini(self, trusted):
        """What its first-run screens would have saved."""
        folder = self.folder / ".gemini"
        folder.mkdir(exist_ok=True)
        file = folder / "settings.json"
        settings = json.loads(file.read_bytes()) if file.exists() else {}
        settings |= {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        file.write_text(json.dumps(settings), encoding="utf-8")
        (folder / "trustedFolders.json").write_text(json.dumps({str(trusted): "TRUST_FOLDER"}), encoding="utf-8")

    def copilot(self, cwd, prompt, script=(), flags=()):
        with MockModel(script) as model:
            env = {"COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}
            self.run(need("copilot"), "--no-auto-update", *flags, "-p", prompt, cwd=cwd, env=env)
        return model
