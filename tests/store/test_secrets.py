import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.secret_forms import HOSTILE, examples, forms
from toolcrib.core.shipped import load_data
from toolcrib.store.secrets import redact, redact_text, secret_kinds

SECRETS, TWINS = (scored + more for scored, more in zip(forms(), examples(), strict=True))
RANDOM = "q8Zr2LmX9vTb4KpW7nYc1HdF"


def test_each_made_up_secret_is_redacted():
    assert [redacted for form in SECRETS if form.leaks_in(redacted := redact_text(form.text))] == []


def test_each_harmless_twin_is_kept():
    assert [redacted for form in TWINS if (redacted := redact_text(form.text)) != form.text] == []


@pytest.mark.parametrize(
    ("before", "secret", "after", "kind"),
    [
        ("postgresql://app:", "s3c/r@et", "@db/shop", "password"),
        ("İİ password: \x1b[1m", "hunter2", "\x1b[0m done", "password"),
        ("The staging password is ", "hunter2", ". Ask Ada.", "password"),
        ("User Id=sa;Pwd=", "swordfish", ";Encrypt=True", "password"),
        ("/login?password=", "sword&fish", "&next=home", "password"),
        ("Cookie: theme=dark; sid=", RANDOM, "; lang=en", "token"),
        ("curl localhost \\\n  -u ada:", "swordfish", " -v", "password"),
        ("id ", "AK" + "IAQ3EGRT5YHU7JKL2M", ".", "aws-key"),
        ("", "gh" + f"p_{RANDOM}", "", "github-token"),
        ("", "s" + f"k-ant-api03-{RANDOM}", "", "api-key"),
        ("", "ey" + f"JhbGciOiJIUzI1NiJ9.{RANDOM}.{RANDOM}", "", "jwt"),
        ("https://hooks.sl" + "ack.com/services/", f"T01/B02/{RANDOM}", "", "webhook"),
        ("", "-----BEGIN PRIV" + f"ATE KEY-----\n{RANDOM}", "\n(cut off)", "private-key"),
    ],
)
def test_only_the_secret_is_replaced(before, secret, after, kind):
    assert redact_text(before + secret + after) == f"{before}[REDACTED:{kind}]{after}"
    assert secret_kinds(before + secret + after) == {kind}


@pytest.mark.parametrize("form", ["API_KEY={}", 'password: "{}"', "mysql -p{}", "Authorization: Bearer {}"])
def test_a_long_secret_leaves_no_tail(form):
    assert RANDOM[-6:] not in redact_text(form.format(RANDOM * 100))


@given(
    st.lists(st.sampled_from([form.text for form in SECRETS + TWINS] + HOSTILE), max_size=6), st.sampled_from(" \n=")
)
def test_redacting_twice_changes_nothing_more(texts, joint):
    once = redact_text(joint.join(texts))
    assert redact_text(once) == once


def test_no_two_rules_share_a_hint():
    hints = [hint for rule in load_data("secrets.toml")["secret"] for hint in rule["hints"]]
    assert len(hints) == len({hint.lower() for hint in hints})


def test_a_value_under_a_secrets_name_is_redacted():
    given = {"db": {"password": "plain", "port": 5432}, "max_tokens": "9", "token": "${TOKEN}"}
    assert redact(given) == given | {"db": {"password": "[REDACTED:password]", "port": 5432}}
    pairs = [{"name": "DB_PASSWORD", "value": "plain"}, {"name": "DB_HOST", "value": "plain"}]
    assert [pair["value"] for pair in redact(redact(pairs))] == ["[REDACTED:password]", "plain"]


def test_no_secret_reaches_the_disk(crib, home):
    stored = crib.call(
        "write_memory_add", text="Use postgresql://app:hunter-two@db/shop", metadata={"api_key": "hunter-two"}
    )
    assert "Redacted" in stored["notices"][0]
    crib.call("write_xtrace_log_error", command="PGPASSWORD=hunter-two psql", error_output="bad PGPASSWORD=hunter-two")
    crib.call("read_session_hook", hook_event_name="PostToolUse", command="PGPASSWORD=hunter-two psql", duration_ms=900)
    assert crib.call("read_memory_get", id="mem_001")["text"] == "Use postgresql://app:[REDACTED:password]@db/shop"
    assert not [path for path in home.rglob("*") if path.is_file() and b"hunter-two" in path.read_bytes()]
