import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core.encoding import encode
from toolcrib.modules.graph.cutting import cut

TOOL = "read_graph_query"
REFERENCE = {"reference_id": "1", "file_path": "a.md"}


@pytest.fixture
def docs(site, registry):
    site.page("/query", {"response": "An answer", "references": [REFERENCE]})
    registry({"id": "docs", "endpoint": site.url + "/", "allowed_modes": ["mix", "semantic"]})
    return site


def test_auto_mode_needs_no_allow_host_and_reuses_one_connection(make_crib, docs):
    crib = make_crib(mode="auto")
    assert [crib.call(TOOL, prompt="why?")["result"]["response"] for _ in range(3)] == ["An answer"] * 3
    assert docs.connections == 1


def test_allowed_modes_are_tested_before_the_mapping(crib, docs):
    assert crib.refusal(TOOL, prompt="why?", search_mode="local")["reason"] == "mode_not_allowed"
    crib.call(TOOL, prompt="why?", search_mode="semantic")
    assert [json.loads(seen.body)["mode"] for seen in docs.seen] == ["local"]


def test_a_private_endpoint_must_be_admitted_and_offline_refuses_all(make_crib, docs, monkeypatch):
    assert "--offline" in make_crib(offline=True).refusal(TOOL, prompt="why?")["message"]
    monkeypatch.delenv("AGENTIC_MEMORY_ALLOW_PRIVATE_ENDPOINTS")
    refusal = make_crib().refusal(TOOL, prompt="why?")
    assert refusal["error"] == "permission_denied" and "ALLOW_PRIVATE_ENDPOINTS" in refusal["message"]
    assert docs.connections == 0


def test_each_key_goes_to_its_own_workspace_and_follows_no_redirect(crib, site, other_site, registry, monkeypatch):
    monkeypatch.setenv("A_KEY", "secret\n")
    registry({"id": "a", "endpoint": site.url, "api_key_env": "A_KEY"}, {"id": "b", "endpoint": other_site.url})
    site.redirect("/query", other_site.page("/query", {"response": "b"}), 307)
    assert "redirect" in crib.refusal(TOOL, prompt="why?", workspace="a")["message"]
    crib.call(TOOL, prompt="why?", workspace="b")
    assert [seen.headers["X-API-Key"] for seen in site.seen + other_site.seen] == ["secret", None]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [("<html>", 200, "not a lightrag answer"), ([1], 200, "not a lightrag answer"), ({"detail": "boom"}, 500, "boom")],
)
def test_an_odd_answer_is_an_error(crib, docs, body, status, cause):
    docs.page("/query", body, status=status)
    refusal = crib.refusal(TOOL, prompt="why?")
    assert (refusal["error"], refusal["http_status"]) == ("upstream_error", status) and cause in refusal["message"]


def test_only_an_explicit_limit_lifts_the_reply_cap(crib, docs):
    docs.page("/query", {"response": "東" * 150_000, "references": [REFERENCE]})
    assert "next_offset" in crib.call(TOOL, prompt="why?")
    assert len(crib.call(TOOL, prompt="why?", limit=500)["result"]["response"]) == 150_000


@given(st.text('a"\n東', max_size=900), st.integers(0, 30), st.integers(1, 4))
def test_a_cut_reply_fits_and_loses_text_before_references(text, count, limit):
    result = {"response": text, "references": [REFERENCE | {"content": ["chunk"]}] * count}
    reply = cut({"workspace": "docs", "result": result}, limit * 400, lambda each: len(encode(each)))
    assert len(encode(reply)) <= limit * 400 and text.startswith(reply["result"]["response"])
    assert reply.get("truncated") or reply["result"] == result
    assert len(reply["result"]["references"]) == count or len(reply["result"]["response"]) < 50


def test_graphiti_is_searched_in_its_namespace(crib, site, registry):
    registry({"id": "notes", "endpoint": site.url, "backend": "graphiti", "graph_namespace": "team"})
    facts = [{"uuid": str(number), "fact": "x" * 200} for number in range(5)]
    site.page("/search", {"facts": facts})
    assert crib.call(TOOL, prompt="why?")["result"] == {"facts": facts}
    assert json.loads(site.seen[0].body) == {"query": "why?", "group_ids": ["team"], "max_facts": 60}
    assert crib.call(TOOL, prompt="why?", limit=2)["result"] == {"facts": facts[:3], "truncated": True}
    site.page("/search", {"facts": []})
    assert crib.call(TOOL, prompt="why?")["found"] is False
    assert crib.refusal(TOOL, prompt="why?", prompt_only=True)["error"] == "unsupported"
    assert crib.refusal("read_graph_indexing_status")["error"] == "unsupported"


def test_the_audit_line_holds_a_hash_unless_prompts_are_asked_for(crib, docs, capsys, monkeypatch):
    crib.call(TOOL, prompt="private words")
    line = json.loads(capsys.readouterr().err)
    assert list(line) == ["ts", "workspace", "tool", "latency_ms", "http_status", "result_size", "prompt_hash"]
    assert line["prompt_hash"] == hashlib.sha256(b"private words").hexdigest()[:16]
    monkeypatch.setenv("AGENTIC_MEMORY_LOG_PROMPTS", "true")
    crib.refusal(TOOL, prompt="private words", workspace="other")
    assert json.loads(capsys.readouterr().err)["prompt"] == "private words"
    monkeypatch.setenv("AGENTIC_MEMORY_LOG_LEVEL", "warning")
    crib.call(TOOL, prompt="private words")
    assert capsys.readouterr().err == ""
