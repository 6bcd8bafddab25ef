import json
import re
import tomllib

import pytest

from tests.support.programs import REPOSITORY
from toolcrib.core.inventory import inventory

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def samples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / name).read_text(encoding="utf-8"), re.DOTALL)


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_named_tools_exist(page):
    prose = prose_of(page)
    links = re.findall(r"\]\((?!http)([^)]+)", re.sub(r"`[^`]*`", "", prose))
    assert [link for link in links if not leads_somewhere(page, link)] == []
    assert set(re.findall(r"`((?:read|write|mutate)_[a-z]+_[a-z_]*[a-z])`", prose)) <= inventory().keys()


def test_the_samples_work(home, make_crib, tmp_path):
    from toolcrib.interfaces.tasks.dag import load_dag

    exec(samples("permissions.md", "python")[0])
    (home / "config.toml").write_text(samples("permissions.md", "toml")[0], encoding="utf-8")
    assert make_crib(mode=None).call("write_xtrace_log_error", command="make", error_output="fatal")["id"] == "err-001"
    (tmp_path / "dag.json").write_text(samples("skills.md", "json")[0], encoding="utf-8")
    assert load_dag(tmp_path / "dag.json").nodes["build"].needs == ("survey",)
    assert all("toolcrib" in json.loads(sample)["mcpServers"] for sample in samples("clients.md", "json"))
    assert "toolcrib" in tomllib.loads(samples("clients.md", "toml")[0])["mcp_servers"]


def test_every_dependency_is_explained_and_bounded():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [needs for extra, needs in project["optional-dependencies"].items() if extra != "all"]
    explained = (REPOSITORY / "DEPENDENCIES.md").read_text(encoding="utf-8").lower()
    for requirement in (each for needs in (project["dependencies"], *extras) for each in needs):
        assert re.match(r"[\w-]+", requirement)[0] in explained
        assert "<" in requirement
