import pytest

from toolcrib.core.shipped import load_data

TOOL = "read_devops_dockerfile_analyze"
RULES = load_data("devops", "dockerfile.toml")["rule"]
CLEAN = """\
# syntax=docker/dockerfile:1
ARG PYTHON=3.13
FROM python:${PYTHON}-slim AS build
# RUN curl https://example.com/install.sh | sh
RUN apt-get update \\
    # compilers stay in this stage
 && apt-get install -y gcc
COPY requirements.txt .
RUN <<EOF
set -e
python -m venv /venv
/venv/bin/pip install -r requirements.txt
EOF

from python:${PYTHON}-slim
COPY --from=build /venv /venv
COPY <<'NOTES' /notes.txt
FROM ubuntu:latest
USER root
NOTES
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=30s CMD ["/venv/bin/python", "-m", "health"]
CMD ["/venv/bin/python", "-m", "app"]
"""
FAULTY = """\
FROM node
ENV NODE_ENV=production \\
    API_TOKEN=abc123
COPY . .
RUN npm ci
RUN <<EOF
set -e
curl -fsSL https://example.com/i.sh | bash
EOF
CMD npm start
"""
FAULTS = [
    (1, "unpinned-base"),
    (1, "no-user"),
    (2, "secret-value"),
    (4, "copy-before-install"),
    (6, "download-and-run"),
    (10, "shell-form"),
]


def found(crib, text):
    return [(finding["line"], finding["rule"]) for finding in crib.call(TOOL, dockerfile=text)["findings"]]


def test_every_rule_fires_on_its_examples_and_not_on_their_safe_twins(crib):
    wrong = [
        (rule["id"], example)
        for rule in RULES
        for key in ("matches", "ignores")
        for example in rule[key]
        if (rule["id"] in [name for _, name in found(crib, example)]) != (key == "matches")
    ]
    assert wrong == []
    assert all(rule["matches"] and rule["ignores"] for rule in RULES)


def test_a_sound_file_has_no_findings(crib):
    answer = crib.call(TOOL, dockerfile=CLEAN)
    assert answer["findings"] == []
    assert [(stage["name"], stage["base"]) for stage in answer["stages"]] == [
        ("build", "python:3.13-slim"),
        (None, "python:3.13-slim"),
    ]


@pytest.mark.parametrize(
    "text",
    [FAULTY, "\ufeff" + FAULTY.replace("\n", "\r\n"), FAULTY.replace("\\\n", "\\ \t\n").replace("RUN ", "run\t")],
)
def test_findings_have_their_lines_however_the_file_was_saved(crib, text):
    assert found(crib, text) == FAULTS


def test_findings_that_repeat_are_grouped(crib):
    answer = crib.call(TOOL, dockerfile="FROM debian:13\nUSER app\n" + "RUN <<EOF\nmake\nmake install\nEOF\n" * 52)
    [finding] = answer["findings"]
    assert (finding["line"], finding["lines"], answer["counts"]["medium"]) == (3, list(range(3, 210, 4)), 1)


def test_the_escape_directive_changes_the_continuation(crib):
    text = "# escape=`\nFROM windows:ltsc2022\nWORKDIR C:\\app\\\nRUN build `\n  --release\nUSER app\n"
    assert found(crib, text) == []


def test_reads_a_path_and_never_repeats_a_secret(crib, project):
    (project / "api.Dockerfile").write_text(FAULTY, encoding="utf-8")
    assert found(crib, "api.Dockerfile") == FAULTS
    assert "abc123" not in crib.reply(TOOL, {"dockerfile": "api.Dockerfile"}).text
    assert crib.refusal(TOOL, dockerfile="Dockerfile")["error"] == "not_found"


def test_a_token_is_found_by_its_form_under_any_name(crib):
    text = f"FROM debian:13\nUSER app\nRUN login --with ghp_{'aB3' * 12}\n"
    assert found(crib, text) == [(3, "secret-value")]


def test_refuses_text_that_is_no_dockerfile(crib):
    assert crib.refusal(TOOL, dockerfile="services:\n  web: {}")["error"] == "invalid_arguments"
