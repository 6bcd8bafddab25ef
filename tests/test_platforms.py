"""Systems on which some package has no wheel, and Windows' shell."""

import importlib.util
import json
import os
import sys

import pytest
from snowballstemmer.english_stemmer import EnglishStemmer

from tests.support.hooks import prompt, told
from tests.support.programs import REPOSITORY, TOOLCRIB, need, run
from toolcrib.clients.copilot import hooks as copilot
from toolcrib.clients.footprint import powershell_command
from toolcrib.core.stemming import english_stem
from toolcrib.recall.words import words

FACT = "Les factures sont numérotées per calendar year"


def test_without_onnxruntime_search_uses_keywords_and_says_why(make_crib, monkeypatch):
    monkeypatch.delenv("TOOLCRIB_EMBEDDER")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    crib = make_crib(offline=True)
    crib.call("write_memory_add", text=FACT)
    found = crib.call("read_memory_search", query="calendar year")
    assert FACT in str(found["results"])
    assert "keywords only, not by meaning. onnxruntime is not installed" in found["notices"][0]


def test_the_stemmer_in_python_gives_the_same_terms():
    vocabulary = sorted({*words((REPOSITORY / "ARCHITECTURE.md").read_text(encoding="utf-8").lower())})
    assert EnglishStemmer().stemWords(vocabulary) == [english_stem(word) for word in vocabulary]


def test_a_part_that_cannot_be_installed_costs_only_itself(tmp_path, monkeypatch, capsys):
    spec = importlib.util.spec_from_file_location("launcher", REPOSITORY / "scripts" / "_launcher.py")
    spec.loader.exec_module(launcher := importlib.util.module_from_spec(spec))
    installed = []

    def uv_on_alpine(*command):
        wants_runtime = "pip" in command or ("sync" in command and "--no-install-package" not in command)
        if wants_runtime or "sensory" in command:
            return False
        installed.extend(command[-1:] * ("--extra" in command))
        return True

    monkeypatch.setattr(launcher, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(launcher, "_own_uv", lambda: "uv")
    monkeypatch.setattr(launcher, "_succeeds", uv_on_alpine)
    launcher._build(development=False)
    assert {"coder", "audio", "postgres"} <= set(installed)
    assert "without the sensory module, search by meaning" in capsys.readouterr().err
    assert launcher._marker(False).exists()


@pytest.mark.skipif(os.name == "nt", reason="stands a shell script in for the program")
def test_the_hook_commands_run_under_powershell(crib, project, tmp_path):
    crib.call("write_memory_add", text=FACT)
    program = tmp_path / "Program Files (x86)" / "Zoë's $tools’" / "toolcrib"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{TOOLCRIB[0]}" -m toolcrib "$@"\n', encoding="utf-8")
    program.chmod(0o700)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "HOME": str(tmp_path)}

    def output(line, event):
        shell = need("pwsh"), "-NoProfile", "-NonInteractive", "-Command"
        finished = run(*shell, line, stdin=json.dumps(event, ensure_ascii=False), env=quiet, cwd=project)
        assert (finished.returncode, finished.stderr) == (0, "")
        return finished.stdout

    # Codex, Gemini and Cursor are given the same line on Windows. Copilot is given one for each shell.
    line = powershell_command([str(program), "hook", "codex", "--mode", "auto"])
    assert FACT in told(output(line, prompt(project, FACT)))
    [hook] = copilot.config([str(program), "hook", "copilot"])["userPromptSubmitted"]
    assert FACT in output(hook["powershell"], {"sessionId": "s2", "cwd": str(project), "prompt": FACT})
