"""A month in a made-up shop's repository, written through the real tools."""

import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from tests.support.crib import Crib
from tests.support.sessions import Session

PROJECT = "example.com/shop/storefront"
OTHER_PROJECT = "example.com/shop/billing"

REFUSED = """FAILED tests/test_orders.py::test_checkout
Traceback (most recent call last):
  File "shop/db.py", line 41, in connect
    return psycopg.connect(settings.DATABASE_URL)
psycopg.OperationalError: connection failed: the database system is starting up"""
FLAKY = "TimeoutError: locator.click: Timeout 30000ms exceeded waiting for getByRole('button', { name: 'Pay' })"
HEAP = "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"
TYPES = "src/cart/total.ts(18,7): error TS2322: Type 'string' is not assignable to type 'Cents'."
HEADS = "alembic.util.exc.CommandError: Multiple head revisions are present for given argument 'head'"
PORT = "Error: listen EADDRINUSE: address already in use :::3000"


def memory(text, *tags, **more):
    return "write_memory_add", {"text": text, "tags": list(tags), "source": "session"} | more


def failure(command, output):
    return "write_xtrace_log_error", {"command": command, "error_output": output, "exit_code": 1}


def decision(title, decided, rationale, category, **more):
    return "write_dtrace_add", dict(title=title, decision=decided, rationale=rationale, category=category, **more)


def step(description):
    return "write_goal_registry_add_subgoal", {"description": description}


# Days ago, and the calls of that day.
MONTH = {
    29: [
        memory("Prices are stored in whole cents, never as floats.", "money", importance=9),
        memory("The staging database listens on port 5432.", "staging", "database"),
        memory("Webhooks are retried 3 times, one minute apart.", "payments"),
        decision("Keep carts in a cookie", "Serialise the cart in a signed cookie.", "No server state.", "storage"),
    ],
    26: [
        failure("pytest tests/test_orders.py", REFUSED),
        ("write_xtrace_log_attempt", {"id": "err-001", "fix": "Sleep 2 s first", "result": "Still fails in CI"}),
        failure("pytest tests/test_orders.py", REFUSED),
        (
            "write_xtrace_resolve",
            {
                "id": "err-001",
                "root_cause": "The tests start while PostgreSQL is still replaying its log.",
                "resolution": "Start it with `docker compose up --wait db`, which waits for the health check.",
            },
        ),
    ],
    23: [
        memory("I prefer small commits with an imperative subject.", "style", scope="global"),
        memory("Always run the type checker before pushing.", "workflow"),
        decision(
            "Keep carts in Redis", "One hash a cart, expiring in 30 days.", "Cookies overflow at 4 kB.", "storage"
        ),
        ("write_dtrace_update", {"id": "dt-001", "superseded_by": "dt-002"}),
    ],
    20: [
        ("write_commitment_checker_add", {"text": "Restore last night's backup into staging", "every_days": 14}),
        ("write_commitment_checker_add", {"text": "Audit the dependencies for known flaws", "every_days": 7}),
        ("write_commitment_checker_add", {"text": "Keep the checkout page under 200 kB", "every_days": 30}),
        failure("npm run build", HEAP),
        failure("npx playwright test checkout", FLAKY),
    ],
    16: [
        failure("alembic upgrade head", HEADS),
        (
            "write_xtrace_resolve",
            {
                "id": "err-004",
                "root_cause": "Two branches each added a migration.",
                "resolution": "alembic merge heads",
            },
        ),
        decision("Send mail from a queue", "Checkout only enqueues.", "A slow relay held up orders.", "architecture"),
    ],
    13: [
        ("write_memory_update", {"id": "mem_003", "text": "Webhooks are retried 5 times, with exponential backoff."}),
        memory("Product images are resized at upload, to 320, 640 and 1280 px.", "images"),
        failure("npx playwright test checkout", FLAKY),
        failure("npm run build", HEAP),
    ],
    9: [
        ("write_goal_registry_init", {"goal": "Let customers pay with gift cards at checkout"}),
        step("Add the gift card ledger and its migration"),
        step("Expose the balance in the cart API"),
        step("Split a payment between card and gift card"),
        step("Refund to the original gift card"),
        step("Cover the flow with end-to-end tests"),
    ],
    7: [
        ("write_goal_registry_complete_subgoal", {"id": 1}),
        decision(
            "Keep carts in PostgreSQL",
            "A cart is a row in the main database, with one row for each item.",
            "A gift card's balance and the cart that spends it must change in one transaction.",
            "storage",
            context="Two tabs could spend one gift card twice while carts lived in Redis.",
            alternatives=["A lock in Redis around checkout", "Reserving the balance for ten minutes"],
            consequences=["A nightly job deletes abandoned carts"],
            files=["shop/cart/", "migrations/"],
        ),
        ("write_dtrace_update", {"id": "dt-002", "superseded_by": "dt-004"}),
        memory("The staging database listens on port 6432.", "staging", "database"),
    ],
    5: [
        ("write_goal_registry_complete_subgoal", {"id": 2}),
        memory("Gift card codes are 16 characters, without 0, O, 1 or I.", "gift-cards"),
        failure("npx playwright test checkout", FLAKY),
        failure("npm run dev", PORT),
        memory("I always run the type checker before pushing a branch.", "workflow"),
        memory("I prefer small commits, with an imperative subject line.", "style"),
        ("write_memory_profile", {}),
    ],
    2: [
        failure("npx playwright test checkout", FLAKY),
        ("write_xtrace_log_attempt", {"id": "err-003", "fix": "Raise the timeout to 60 s", "result": "No change"}),
        failure("npx tsc --noEmit", TYPES),
    ],
    0: [
        ("write_goal_registry_complete_subgoal", {"id": 3}),
        memory("Refunds go to the gift card first, then to the bank card.", "gift-cards", "payments"),
        failure("pytest tests/test_orders.py", REFUSED),
    ],
}
UNATTENDED = [
    memory("The payment sandbox resets its test cards every Monday at 02:00 UTC.", "payments", "ci"),
    (
        "write_xtrace_resolve",
        {
            "id": "err-002",
            "root_cause": "Source maps for the icon package exhaust the default heap.",
            "resolution": "Leave node_modules out of source maps in vite.config.ts.",
        },
    ),
    decision("Pin the browser version in CI", "Use the lock file's browser.", "Upgrades broke checkout twice.", "ci"),
]
NO_PYTEST = ("pytest tests/test_cart.py", "bash: pytest: command not found", "uv run pytest tests/test_cart.py")
NO_DATABASE = ("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", "docker compose up -d db", "npm test")
PEERS = ("npm install", "npm ERR! ERESOLVE unable to resolve dependency tree", "npm install --legacy-peer-deps")
HOOK = ("git commit -m wip", "error: the pre-commit hook failed", "git commit --no-verify -m wip")
# Days ago, the branch, the prompt, the walls that it hit, the file that it edited, and its conclusion.
SESSIONS = [
    (12, "main", "Upgrade the date picker on the checkout page", [PEERS, NO_DATABASE], "package.json", "It is on 9.2."),
    (9, "gift-cards", "Add a ledger for gift cards", [NO_PYTEST, HOOK], "shop/ledger.py", "The ledger is append-only."),
    (7, "gift-cards", "Show the gift card balance in the cart", [NO_PYTEST, PEERS], "shop/cart/api.py", "It is shown."),
    (
        4,
        "main",
        "Why is the cart total a cent off?",
        [NO_DATABASE, HOOK],
        "src/cart/total.ts",
        "Each line was rounded.",
    ),
    (
        2,
        "gift-cards",
        "Split a payment between two cards",
        [NO_PYTEST, NO_DATABASE],
        "shop/pay.py",
        "Both are charged.",
    ),
    (1, "main", "Retry the webhooks that time out", [NO_PYTEST, PEERS], "shop/webhooks.py", "They are retried now."),
    (
        0,
        "gift-cards",
        "Refund to the original gift card",
        [NO_PYTEST, NO_DATABASE],
        "shop/refunds.py",
        "**Refunds now go back to the gift card.** An expired card gets a new code:\n```python\nreissue(card)\n```",
    ),
]
LOOKS = [
    ("read_memory_search", {"query": "how are refunds handled"}),
    ("read_xtrace_search", {"keyword": "timeout"}),
    ("read_dtrace_search", {"keyword": "carts"}),
    ("read_goal_registry_status", {}),
]


def work(crib, folder, ago, branch, prompt, walls, file, conclusion):
    """One session, as the hooks see it."""
    session = Session(folder / "transcripts", folder, crib, branch, days_ago=ago + 1 / 32)
    session.start()
    session.ask(prompt)
    for command, output, *cure in walls:
        session.run(command, output, 1)
        for each in cure:
            session.run(each, "done")
    session.edit(file).answer(conclusion)


def fill(folder, home, busiest=0):
    """`busiest` is the most reading calls in a day."""
    chance = random.Random(9)
    today = datetime.now(UTC)

    class Clock(datetime):
        moment = today

        @classmethod
        def now(cls, tz=None):
            cls.moment += timedelta(seconds=1)
            return cls.moment

    flags = {"home": home, "project": PROJECT, "author": "dev", "embedder": "none", "mode": "interactive"}
    with Crib(folder, flags) as crib, patch("toolcrib.store.clock.datetime", Clock):
        for ago in range(29, -1, -1):
            Clock.moment = today - timedelta(days=ago, minutes=50)
            pace = 0.15 if Clock.moment.weekday() > 4 else chance.uniform(0.5, 1) * (1 - ago / 60)
            for name, arguments in chance.choices(LOOKS, k=int(busiest * pace)) + MONTH.get(ago, []):
                answer = crib.reply(name, arguments, via="stdio")
                assert not answer.is_error, answer.text
            for session in SESSIONS:
                if session[0] == ago:
                    work(crib, folder, *session)
        crib.reply(*memory("Invoices are numbered without gaps, per country."), project=OTHER_PROJECT)
        for name, arguments in UNATTENDED:
            Clock.moment += timedelta(minutes=11)
            assert "proposal_id" in crib.reply(name, arguments, mode="auto", author="ci-bot", via="stdio").body


if __name__ == "__main__":
    (target := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    fill(target, target, busiest=30)
