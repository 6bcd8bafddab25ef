from hypothesis import given
from hypothesis import strategies as st

from toolcrib.context import Extras
from toolcrib.core.limits import REPLY_BYTES
from toolcrib.server import paging
from toolcrib.server.paging import Pager
from toolcrib.server.replies import result_reply

long_texts = st.builds(
    lambda unit, times: unit * times, st.text('a"\n\x01é東🧪', min_size=1, max_size=4), st.integers(0, 20_000)
)
values = st.recursive(
    long_texts | st.integers() | st.builds(lambda count: list(range(count)), st.integers(0, 9000)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abcd"), inner, max_size=3),
    max_leaves=6,
)


def pages(result, pager=None):
    offset = 0
    while offset is not None:
        reply = result_reply(pager or Pager(result), Extras(notices=["東" * 5000] * 20), offset)
        assert len(reply.text.encode()) <= REPLY_BYTES
        body = reply.body
        assert body.get("next_offset", offset + 1) > offset
        offset = body.pop("next_offset", None)
        del body["notices"]
        yield body


def characters(value):
    if isinstance(value, dict | list):
        return sum(map(characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1


@given(st.dictionaries(st.sampled_from("abcd"), values, min_size=1))
def test_any_result_is_paged_within_the_limit_and_nothing_is_left_out(result):
    parts, pager = list(pages(result)), Pager(result)
    assert sum(map(characters, parts)) >= characters(result)
    for _ in range(2):  # with bookmarks behind the page, then past it
        assert list(pages(result, pager)) == parts


@given(long_texts, st.integers(1000, 9000))
def test_pages_join_up_and_keep_the_short_fields(text, count):
    result = {"title": "T", "content": text + "x" * 3000, "links": [{"n": number} for number in range(count)]}
    parts = list(pages(result))
    assert "".join(part["content"] for part in parts) == result["content"]
    assert [link for part in parts for link in part.get("links", [])] == result["links"]
    assert {part["title"] for part in parts} == {"T"}


def test_later_pages_of_a_mutation_come_from_a_saved_copy(crib, make_crib, monkeypatch):
    from toolcrib.core.inventory import inventory

    runs = []
    source = __import__(inventory()["mutate_memory_undo"].source, fromlist=["*"])
    monkeypatch.setattr(source, "mutate_memory_undo", lambda ctx, change_id: runs.append(1) or {"text": "ab" * 30_000})
    first = crib.call("mutate_memory_undo", change_id="1")
    second = crib.call("mutate_memory_undo", change_id="1", offset=first["next_offset"])
    assert first["text"] + second["text"] == "ab" * 30_000
    assert make_crib().refusal("mutate_memory_undo", change_id="1", offset=5)["error"] == "not_found"
    assert runs == [1]


def test_reading_every_page_measures_each_item_a_bounded_number_of_times(monkeypatch):
    rows = [[number, "x" * 200] for number in range(3000)]
    result = {"tables": [rows, rows], "by_name": {str(row[0]): row for row in rows}}
    measured, real = [], paging.byte_size
    monkeypatch.setattr(paging, "byte_size", lambda value: measured.append(real(value)) or measured[-1])
    parts = list(pages(result, Pager(result)))
    assert [row for part in parts for table in part.get("tables", ()) for row in table] == rows + rows
    assert len(parts) > 40
    assert sum(measured) < 10 * real(result)


def test_a_forwarder_takes_the_offset_beside_the_arguments(crib):
    crib.call("write_memory_add", text="long " * 15_000)
    call = {"name": "read_memory_get", "arguments": {"id": "mem_001"}}
    offset = crib.call("read_tools_call", **call)["next_offset"]
    assert crib.call("read_tools_call", **call, offset=offset) == crib.call(
        "read_memory_get", id="mem_001", offset=offset
    )
