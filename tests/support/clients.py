"""Runs the real clients headless, in an environment where they can find no real key or endpoint."""

import json
import os
import subprocess

from tests.support.mock_model import MockModel
from tests.support.programs import TOOLCRIB, need

CODEX_OFFLINE = ("analytics.enabled=false", "check_for_update_on_startup=false", "features.plugins=false")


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
        with MockModel(script) as model:
            provider = f'{{name="mock", base_url="{model.url}/v1", wire_api="responses"}}'
            settings = ('model_provider="mock"', f"model_providers.mock={provider}", 'model="gpt-5.5"', *CODEX_OFFLINE)
            options = [word for setting in settings for word in ("-c", setting)]
            (self.folder / ".codex").mkdir(exist_ok=True)
            self.run(need("codex"), "exec", *options, "--sandbox", "danger-full-access", *flags, prompt, cwd=cwd)
        return model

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
