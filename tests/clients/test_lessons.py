import json

from tests.support.clients import Desk
from tests.support.programs import make_repository
from tests.support.shell_session import tries

SCRIPT = """#!/bin/sh
[ -n "$SHOP_ENV" ] || { echo "Error: the shop has no environment" >&2; exit 1; }
echo "All checks passed"
"""


def shell(tool, *commands):
    return [(tool, {"command": command, "description": "Check the shop"}) for command in commands]


def test_a_cure_that_two_sessions_found_is_shown_in_the_other_client(tmp_path):
    desk, shop = Desk(tmp_path / "user"), make_repository(tmp_path / "shop")
    (shop / "check.sh").write_text(SCRIPT, encoding="utf-8")
    (shop / "check.sh").chmod(0o755)
    desk.toolcrib("install", "claude-code")
    desk.toolcrib("install", "opencode")
    for part in ("cart", "mail"):
        commands = (f"./check.sh {part} 2>&1 | tail -5", f"SHOP_ENV=test ./check.sh {part}")
        assert "Try:" not in desk.claude(shop, f"Check the {part}", shell("Bash", *commands)).shown()

    third = desk.opencode(shop, "Check the users", shell("bash", "./check.sh users", "SHOP_ENV=test ./check.sh users"))
    assert "Set `SHOP_ENV=test`" in third.shown(0)
    assert tries(third.shown(1).replace("\\n", "\n")) == ["SHOP_ENV=test ./check.sh users"]
    [lesson] = json.loads(desk.toolcrib("lessons", "--json", "--project", shop))
    assert (lesson["worked"], lesson["helped"]) == (3, 1)

    fourth = desk.claude(shop, "Check the orders", shell("Bash", "./check.sh orders"))
    assert "kept failing here" in fourth.shown(1)
    assert "Try: SHOP_ENV=test ./check.sh orders" in fourth.shown(1).partition("what gets past this")[2]
