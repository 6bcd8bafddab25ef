from concurrent.futures import ThreadPoolExecutor

import pytest

from toolcrib.kinds.error import identity, matching, registry


def missing(module, folder="/home/dev/shop", line=1):
    return (
        f'Traceback (most recent call last):\n  File "{folder}/app.py", line {line}, in <module>\n'
        f"    import {module}\nModuleNotFoundError: No module named '{module}'\n"
    )


def log(crib, output, command="python app.py", **more):
    return crib.call("write_xtrace_log_error", command=command, error_output=output, **more)


def search(crib, keyword, **more):
    results = crib.call("read_xtrace_search", keyword=keyword, **more)["results"]
    return [(result["id"], result["match"]) for result in results]


def test_a_fix_reaches_another_process(serve):
    first = serve("--permissive")
    logged = log(first, missing("yamlx"), exit_code=1)
    assert (logged["id"], logged["status"], logged["occurrence_count"]) == ("err-001", "logged", 1)
    first.call("write_xtrace_log_attempt", id="err-001", fix="Cleared the cache", result="no change")
    first.call("write_xtrace_resolve", id="err-001", root_cause="A typo", resolution="import yaml")

    second = serve("--mode", "auto")
    [found] = second.call("read_xtrace_search", keyword=missing("yamlx", "/builds/x", 40))["results"]
    assert (found["match"], found["root_cause"], found["resolution"]) == ("same", "A typo", "import yaml")
    assert found["attempts"][0]["fix"] == "Cleared the cache"


def test_a_resolved_error_that_recurs_keeps_its_fix(crib):
    log(crib, missing("yamlx"))
    log(crib, missing("other"))
    crib.call("write_xtrace_resolve", id="ERR-1", root_cause="A typo", resolution="import yaml")
    again = log(crib, missing("yamlx", line=9))
    assert (again["id"], again["occurrence_count"], again["recurring"]) == ("err-001", 2, True)
    assert again["resolution"] == "import yaml"
    status = crib.call("read_xtrace_status")
    assert [status[name] for name in ("total", "resolved", "unresolved", "recurring")] == [2, 1, 1, 1]
    assert [error["id"] for error in status["top_frequent"]] == ["err-001", "err-002"]


def test_a_look_alike_is_only_similar(crib):
    log(crib, missing("yamlx"))
    log(crib, "make: *** No rule to make target 'build.o'.  Stop.", "make")
    assert search(crib, missing("reqwests")) == [("err-001", "similar")]
    assert search(crib, "The weather in Lisbon") == []


@pytest.mark.parametrize("keyword", ["yamlx", "YAMLX", "amlx", "typo", "ModuleNotFoundError"])
def test_search_by_a_word(crib, keyword):
    log(crib, missing("yamlx"))
    log(crib, "error: disk is full")
    crib.call("write_xtrace_resolve", id="err-001", root_cause="A typo", resolution="import yaml")
    assert search(crib, keyword) == [("err-001", "similar")]


def test_a_bare_crash_is_told_apart_by_command_and_exit_code(crib):
    assert log(crib, "Killed", "./server")["id"] == "err-001"
    assert search(crib, "Killed") == [("err-001", "same")]
    assert log(crib, "Killed", "./client")["id"] == "err-002"
    assert {match for _, match in search(crib, "Killed")} == {"similar"}
    assert search(crib, "Killed", command="./client")[0] == ("err-002", "same")
    assert [log(crib, "", exit_code=code)["id"] for code in (1, 137, 1)] == ["err-003", "err-004", "err-003"]


def test_an_error_is_found_after_the_rules_change(crib, monkeypatch):
    for output in (missing("yamlx"), missing("other"), ""):
        log(crib, "Compiling a part\n" * 2000 * bool(output) + output)
    for module in (identity, matching, registry):
        monkeypatch.setattr(module, "KEY_PREFIX", "r999:")
    assert search(crib, missing("other", line=5))[0] == ("err-002", "same")
    assert [log(crib, output)["id"] for output in (missing("yamlx"), "", missing("new"))] == [
        "err-001",
        "err-003",
        "err-004",
    ]


def test_no_secret_reaches_the_store(crib, home):
    token = "ghp_" + "a1B2c3" * 6
    logged = log(crib, f"error: token \x1b[1m{token}\x1b[0m was refused", f"deploy --token {token}")
    assert any("Redacted" in notice for notice in logged["notices"])
    assert not any(token[4:].encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_parallel_logs_count_on_one_error(crib):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda line: log(crib, missing("yamlx", line=line)), range(12)))
    assert {reply["id"] for reply in replies} == {"err-001"}
    assert sorted(reply["occurrence_count"] for reply in replies) == list(range(1, 13))


def test_another_project_sees_nothing(crib, make_crib, tmp_path):
    log(crib, missing("yamlx"))
    other = make_crib(tmp_path)
    assert search(other, missing("yamlx")) == []
    assert other.refusal("write_xtrace_log_attempt", id="err-001", fix="x")["error"] == "not_found"


def test_a_repeated_attempt_is_pointed_out(crib):
    log(crib, missing("yamlx"))
    crib.call("write_xtrace_log_attempt", id="err-001", fix="Reinstall", result="no change")
    again = crib.call("write_xtrace_log_attempt", id="err-001", fix="reinstall")
    assert "no change" in again["notices"][0]


def test_the_limit_of_an_output(crib):
    output = "Compiling a part\n" * 60_000 + missing("yamlx")
    assert log(crib, output)["signature"] == "ModuleNotFoundError: No module named 'yamlx'"
    assert search(crib, output) == [("err-001", "same")]
    assert crib.refusal("write_xtrace_log_error", command="x", error_output=output * 2)["error"] == "too_large"


@pytest.mark.parametrize("repeats", [1, 15])
def test_a_wrong_fix_is_undone_after_the_error_recurred(crib, repeats):
    log(crib, missing("yamlx"))
    tried = crib.call("write_xtrace_log_attempt", id="err-001", fix="Rebooted")
    fixed = crib.call("write_xtrace_resolve", id="err-001", root_cause="Luck", resolution="Wait")
    for _ in range(repeats):
        log(crib, missing("yamlx"))
    for change in (fixed, tried):
        crib.call("mutate_memory_undo", change_id=change["change_id"])
    [error] = crib.call("read_xtrace_search", keyword="ERR-1")["results"]
    assert (error["status"], error["resolution"], error["attempts"]) == ("unresolved", None, [])
    assert error["occurrence_count"] == 1 + repeats


def test_a_wrong_attempt_is_removed(crib):
    log(crib, missing("yamlx"))
    for fix in ("Rebooted", "Reinstalled"):
        crib.call("write_xtrace_log_attempt", id="err-001", fix=fix)
    left = crib.call("write_xtrace_log_attempt", id="err-001", fix="rebooted", remove=True)["attempts"]
    assert [attempt["fix"] for attempt in left] == ["Reinstalled"]
    assert "no such attempt" in str(crib.refusal("write_xtrace_log_attempt", id="err-001", fix="x", remove=True))


def test_many_occurrences_are_a_count_and_the_last_few(crib):
    for _ in range(40):
        logged = log(crib, missing("yamlx"))
    assert logged["occurrence_count"] == 40
    assert crib.runtime.database.rows("SELECT COUNT(*) FROM versions")[0][0] == 10


def test_an_id_finds_that_record_alone(crib):
    log(crib, "error: see err-002 for the disk")
    log(crib, missing("yamlx"))
    assert search(crib, " err-002 ") == [("err-002", "same")]
