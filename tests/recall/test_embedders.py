import json
import shutil
import sys
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from tests.recall.helpers import eventually
from tests.support.model import fetch_default_model
from tests.support.programs import run
from tests.support.site import Site
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.recall.embedders import model_files, queue, remote

SUBJECTS = {"feline": "the cat sleeps", "vehicle": "a car waits", "drizzle": "rain is coming"}


def by_meaning(store):
    return {query: store.first(query) for query in SUBJECTS}


def model_folder(folder):
    files = fetch_default_model()
    folder.mkdir()
    shutil.copy(files.weights, folder / "model.onnx")
    shutil.copy(files.tokenizer, folder)
    return folder


def test_an_endpoint_gets_batches_and_the_key_and_its_order_is_respected(make_store, endpoint):
    store = make_store(**endpoint.flags, embed_key="sesame")
    store.add(*SUBJECTS.values(), *(f"filler {n}" for n in range(97)))
    assert by_meaning(store) == SUBJECTS
    assert store.notices == []
    assert max(map(len, endpoint.inputs)) == 32
    assert len(endpoint.inputs) < 10
    seen = endpoint.site.seen[-1]
    assert (seen.headers["Authorization"], json.loads(seen.body)["model"]) == ("Bearer sesame", "subjects")


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/embeddings"])
def test_the_url_may_stop_anywhere(make_store, endpoint, path):
    store = make_store(embed_url=endpoint.site.url + path, embedder="subjects")
    store.add(*SUBJECTS.values())
    assert by_meaning(store) == SUBJECTS


def test_a_passing_failure_is_retried(make_store, endpoint):
    store = make_store(**endpoint.flags)
    store.add(*SUBJECTS.values())
    endpoint.failures = [429, 503]
    assert store.first("feline") == "the cat sleeps"


def test_an_endpoint_that_is_down_loses_no_write(make_store, endpoint):
    endpoint.failures = [500] * 1000
    store = make_store(**endpoint.flags)
    store.crib.call("write_memory_add", text="the cat sleeps")
    assert store.texts("cat") == ["the cat sleeps"]
    assert "keywords only" in store.notices[0]
    assert store.unembedded() == 1
    endpoint.failures = []
    eventually(lambda: store.database.rows("SELECT record FROM vectors"))
    assert (store.texts("feline"), store.notices) == (["the cat sleeps"], [])


@pytest.mark.parametrize(
    "body",
    ["<html>", {"data": []}, {"data": None}, [], '{"data": [{"embedding": [NaN]}]}', {"data": [{"embedding": "AA=="}]}],
)
def test_a_senseless_answer_degrades_the_search(make_store, endpoint, body):
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    store.hits("cat")
    endpoint.site.page("/v1/embeddings", body)
    assert store.texts("cat") == ["the cat sleeps"]
    assert "not one vector" in store.notices[0]


def test_a_stalled_endpoint_is_waited_for_once(make_store, endpoint):
    endpoint.site.stall("/v1/embeddings")
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    assert store.texts("cat", wait_s=0.3) == store.texts("sleep", wait_s=0.3) == ["the cat sleeps"]
    assert "tried again shortly" in store.notices[0]


@pytest.fixture
def pauses(monkeypatch):
    """The endpoint's pauses, which pass at once on a clock of their own."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: sum(taken), time=lambda: 1_800_000_000 + sum(taken))
    monkeypatch.setattr(remote, "time", clock)
    return taken


@pytest.mark.parametrize("asked", ["45", " 45.0", formatdate(1_800_000_045, usegmt=True)])
def test_embed_waits_as_long_as_it_is_asked_to(make_store, endpoint, pauses, asked):
    store, told = make_store(**endpoint.flags), []
    store.add(*SUBJECTS.values())
    endpoint.failures, endpoint.retry_after = [429], asked
    store.recall.embed_pending(lambda done, total: None, told.append)
    assert (sum(pauses), told, store.unembedded()) == (45, [45], 0)


def test_embed_outlasts_a_busy_endpoint_but_not_a_broken_one(make_store, endpoint, pauses):
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    endpoint.failures, endpoint.retry_after = [500] * 3, "soon"
    with pytest.raises(ToolError, match="HTTP 500"):
        store.recall.embed_pending(lambda done, total: None)
    endpoint.failures = [429, 503] * 3
    store.recall.embed_pending(lambda done, total: None)
    assert store.unembedded() == 0


def test_a_search_leaves_a_busy_endpoint_alone_for_as_long_as_it_asks(make_store, endpoint, pauses):
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    endpoint.failures, endpoint.retry_after = [429], "30"
    assert store.texts("cat") == store.texts("sleep") == ["the cat sleeps"]
    assert ("wait of 30 s" in store.notices[0], len(endpoint.site.seen), sum(pauses)) == (True, 1, 0)
    pauses.append(30)
    assert store.texts("feline") == ["the cat sleeps"]


def test_embed_bears_an_answer_that_a_search_gave_up_on(make_store, endpoint):
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    endpoint.delays = [0.6, 0.6]
    assert store.texts("feline", wait_s=0.2) == []
    store.recall.embed_pending(lambda done, total: None)
    assert store.texts("feline") == ["the cat sleeps"]


def test_a_refused_text_holds_up_no_other(make_store, endpoint):
    endpoint.refuses = "forbidden"
    store = make_store(**endpoint.flags)
    store.add(*SUBJECTS.values(), "a forbidden text")
    assert by_meaning(store) == SUBJECTS
    assert "keywords only: 1." in store.notices[0]
    assert store.first("text") == "a forbidden text"


def test_offline_reaches_no_endpoint(make_store, endpoint):
    store = make_store(**endpoint.flags, offline=True)
    store.add("the cat sleeps")
    assert store.texts("cat") == ["the cat sleeps"]
    assert "--offline" in store.notices[0]
    assert endpoint.site.seen == []


def test_only_this_projects_texts_are_sent_unasked(make_store, endpoint):
    store = make_store(**endpoint.flags)
    store.add("another client's secret plan", scope={"project": "other"})
    store.add("the cat sleeps")
    store.hits("feline")
    store.recall.engine.maintain()
    assert "secret plan" not in str(endpoint.inputs)


def test_a_change_of_model_embeds_anew_even_under_the_same_name(make_store, endpoint):
    make_store().add(*SUBJECTS.values())
    for endpoint.dimensions, endpoint.shift in ((4, 0), (8, 0), (8, 1)):
        store = make_store(**endpoint.flags)
        assert by_meaning(store) == SUBJECTS
    endpoint.dimensions = 16
    assert store.texts("cat") == ["the cat sleeps"]
    assert by_meaning(store) == SUBJECTS


def test_two_models_share_a_store_without_undoing_each_other(make_store, endpoint):
    one, other = make_store(**endpoint.flags), make_store(**endpoint.flags | {"embedder": "second"})
    [record, *_] = one.add(*SUBJECTS.values())
    for _ in range(2):
        assert by_meaning(one) == by_meaning(other) == SUBJECTS
        one.revise(record, fields={"importance": 3})
    assert sum(texts.count("the cat sleeps") for texts in endpoint.inputs) == 2


def test_a_search_does_not_wait_for_a_long_queue_but_finds_the_newest(make_store, endpoint, monkeypatch):
    monkeypatch.setattr(queue, "_WORTH_WAITING_FOR", 20)
    store = make_store(**endpoint.flags)
    store.add(*(f"filler {n}" for n in range(100)), "the cat sleeps")
    assert store.first("feline") == "the cat sleeps"
    assert "no vectors yet" in store.notices[0]
    eventually(lambda: not store.unembedded())


def test_a_search_does_not_wait_for_another_writer(make_store, endpoint, back_end):
    store = make_store(**endpoint.flags)
    store.add("the cat sleeps")
    with make_store().database.writing():
        assert store.texts("cat") == ["the cat sleeps"]
        assert ("no vectors yet" in str(store.notices)) == (back_end == "sqlite")  # which has one writer at a time
    assert store.texts("feline") == ["the cat sleeps"]


def test_embed_goes_on_where_it_was_interrupted(make_store, endpoint, cli):
    store = make_store(**endpoint.flags)
    store.add(*(f"filler {n}" for n in range(100)))

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.recall.embed_pending(interrupt)
    store.close()
    env = {f"TOOLCRIB_{name.upper()}": value for name, value in endpoint.flags.items()}
    finished = cli("embed", env=env)
    assert "68/68" in finished.stderr
    assert "now: 68." in finished.stdout
    assert json.loads(cli("embed", "--json", env=env).stdout) == {"embedded": 0}


def test_embed_says_when_there_is_no_embedder(cli):
    finished = cli("embed")
    assert (finished.returncode, "`none`" in finished.stderr) == (1, True)


def test_what_one_command_wrote_the_next_finds_by_meaning(with_model, cli):
    assert cli("remember", "Our office dog is a beagle").returncode == 0
    finished = cli("search", "which pet do we have?", "--offline")
    assert "beagle" in finished.stdout
    assert finished.stderr == ""


def test_a_model_in_a_folder(make_store, tmp_path):
    store = make_store(embedder=str(model_folder(tmp_path / "my model")))
    store.add(*SUBJECTS.values())
    assert by_meaning(store) == SUBJECTS


def test_vectors_are_keyed_by_the_models_content(with_model, make_store, tmp_path):
    def keys(**flags):
        store = make_store(**flags)
        assert by_meaning(store) == SUBJECTS
        return {key for (key,) in store.database.rows("SELECT model FROM vectors")}

    make_store().add(*SUBJECTS.values())
    folder = model_folder(tmp_path / "copy")
    assert keys() == keys(embedder=str(folder)) == {f"{DEFAULT_MODEL}#384"}  # as existing stores have it
    for models in (2, 3):
        with (folder / "tokenizer.json").open("a") as file:
            file.write("\n")
        assert len(keys(embedder=str(folder))) == models


def test_a_later_upload_of_the_default_model_is_not_used(tmp_path, monkeypatch):
    repository = tmp_path / "models--Xenova--all-MiniLM-L6-v2"
    for folder in ("refs", "snapshots"):
        (repository / folder).mkdir(parents=True)
    (repository / "refs/main").write_text("later")
    model_folder(repository / "snapshots/later")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert model_files.on_disk(DEFAULT_MODEL) is None
    pinned = (repository / "snapshots/later").rename(repository / "snapshots" / model_files.DEFAULT_REVISION)
    assert model_files.on_disk(DEFAULT_MODEL).weights.parent == pinned


def test_an_unusable_model_is_named_and_keywords_go_on(make_store, tmp_path):
    damaged = model_folder(tmp_path / "damaged")
    (damaged / "model.onnx").write_bytes(b"not a model")
    make_store().add("the cat sleeps")
    for name in (str(damaged), str(tmp_path / "missing"), "minilm"):
        store = make_store(embedder=name)
        assert store.texts("cat") == ["the cat sleeps"]
        assert name in store.notices[0]


@pytest.fixture
def hanging_hub(tmp_path):
    with Site() as hub:
        for name in ("1_Pooling/config.json", "tokenizer.json"):
            hub.stall(f"/Xenova/all-MiniLM-L6-v2/resolve/{model_files.DEFAULT_REVISION}/{name}")
        hub.env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "cache"), "TOOLCRIB_EMBEDDER": ""}
        yield hub


def test_a_hanging_download_blocks_nothing(serve, hanging_hub):
    server = serve(env=hanging_hub.env)
    server.tools()
    eventually(lambda: any(model_files.DEFAULT_REVISION in seen.path for seen in hanging_hub.seen))
    server.call("write_memory_add", text="the cat sleeps")
    reply = server.call("read_memory_search", query="cat")
    assert reply["count"] == 1
    assert "not downloaded yet" in reply["notices"][0]
    assert server.call("read_memory_status")["unembedded"] == 1
    server.process.stdin.close()
    assert server.process.wait(20) == 0


def test_offline_forbids_the_download(cli, hanging_hub):
    finished = cli("embed", "--offline", env=hanging_hub.env)
    assert (finished.returncode, "--offline" in finished.stderr) == (1, True)
    assert hanging_hub.seen == []


def test_a_keyword_search_loads_no_model(with_model, project):
    code = """
import sys
from toolcrib.server.runtime import Runtime
from toolcrib.recall.service import Query
from toolcrib.store.records import Records, Scope
with Runtime.start() as runtime:
    view = Records(runtime.database, Scope("", "", ""))
    runtime.recall.search(view, Query("cat", keywords_only=True), print)
print({"onnxruntime", "tokenizers", "huggingface_hub", "httpx2"} & set(sys.modules))
"""
    assert run(sys.executable, "-c", code, cwd=project).stdout.strip() == "set()"
