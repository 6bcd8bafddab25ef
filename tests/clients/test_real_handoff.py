import sys

from tests.support.clients import Desk
from tests.support.programs import git, make_repository

TEST = """import unittest, cart
class Cart(unittest.TestCase):
    def test_total(self):
        assert cart.TOTAL == 42
"""


def test_opencode_is_shown_where_claude_code_stopped(tmp_path, make_crib):
    desk, shop = Desk(tmp_path / "user"), make_repository(tmp_path / "shop")
    (shop / "test_cart.py").write_text(TEST, encoding="utf-8")
    git(shop, "checkout", "-qb", "rounding")
    desk.toolcrib("install", "claude-code")
    desk.toolcrib("install", "opencode")
    script = [
        ("Write", {"file_path": str(shop / "cart.py"), "content": "TOTAL = 41\n"}),
        ("Bash", {"command": f"{sys.executable} -m unittest test_cart 2>&1 | tail -20"}),
    ]
    desk.claude(shop, "Round the cart total <private>for Dana</private>", script, ("--permission-mode", "acceptEdits"))

    shown = desk.opencode(
        shop, "Where were we?", [("write", {"filePath": str(shop / "notes.md"), "content": "x"})]
    ).shown(0)
    told = ("Last session on rounding", "Last asked: Round the cart total", "Ended with: Done.", "Edited: cart.py")
    assert [
        words for words in (*told, "Still failing", "-m unittest test_cart", "test_total") if words not in shown
    ] == []
    assert "Dana" not in shown

    learned = desk.toolcrib("init", "--yes", cwd=shop)
    assert "1 commit" in learned
    assert "Skipped" not in learned
    found = make_crib(shop).call("read_session_history")["results"]
    assert [
        (each["client"], each["title"], each["outcome"], each["files"], "turn_count" in each) for each in found
    ] == [
        ("opencode", '"Where were we?"', "Done.", ["notes.md"], False),
        ("claude-code", "Round the cart total", "Done.", ["cart.py"], False),
    ]
