"""The calls that a release is pinned with. Their arguments are saved beside the results, so this file may change."""

FAILURE = "Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named 'yamlx'"  # noqa: E501
DECISION = {"rationale": "It needs no server", "context": "One user", "category": "architecture"}

# In order, on an empty store. They leave every kind of record, and every kind of link.
WRITES = [
    ("write_memory_add", {"text": "Prices are kept in dollars", "tags": ["money"], "metadata": {"ticket": 7}}),
    ("write_memory_update", {"id": "mem_001", "text": "Prices are kept in cents, café naïve 価格", "importance": 8}),
    ("write_memory_add", {"text": "The API listens on port 8080", "source": "README"}),
    ("write_memory_add", {"text": "The API listens on port 9090"}),
    ("write_memory_add", {"text": "Deploys go through Jenkins"}),
    ("write_memory_add", {"text": "Releases ship from the green pipeline"}),
    ("write_memory_update", {"id": "mem_004", "superseded_by": "mem_005"}),
    ("write_memory_add", {"text": "The staging database is reset every night", "tags": ["staging"]}),
    ("write_memory_add", {"text": "The staging database is reset every night."}),
    ("write_memory_add", {"text": "I always prefer tabs to spaces", "tags": ["profile"], "scope": "global"}),
    ("write_memory_add", {"text": "The office parrot is called Quibble"}),
    ("write_memory_add", {"text": "The API listens on port 9090", "tags": ["api"]}),
    ("write_memory_profile", {}),
    ("mutate_memory_consolidate", {"dry_run": True}),
    ("mutate_memory_consolidate", {}),
    ("write_xtrace_log_error", {"command": "python app.py", "error_output": FAILURE, "exit_code": 1}),
    ("write_xtrace_log_attempt", {"id": "err-001", "fix": "Reinstalled", "result": "no change"}),
    ("write_xtrace_resolve", {"id": "err-001", "root_cause": "A typo", "resolution": "Import yaml instead"}),
    ("write_xtrace_log_error", {"command": "python app.py", "error_output": FAILURE, "exit_code": 1}),
    ("write_xtrace_log_error", {"command": "python app.py", "error_output": FAILURE.replace("yamlx", "tomlx")}),
    ("write_dtrace_add", {"title": "Use flat files", "decision": "Orders live in CSV files"} | DECISION),
    (
        "write_dtrace_add",
        {"title": "Use SQLite", "decision": "Orders live in SQLite", "files": ["src/orders/"]}
        | {"alternatives": ["MySQL"], "consequences": "One writer"}
        | DECISION,
    ),
    ("write_dtrace_update", {"id": "dt-001", "superseded_by": "dt-002", "notes": "Too slow"}),
    ("write_goal_registry_init", {"goal": "Translate the catalogue"}),
    ("write_goal_registry_close", {"status": "abandoned"}),
    ("write_goal_registry_init", {"goal": "Ship the checkout page"}),
    ("write_goal_registry_add_subgoal", {"description": "Validate the basket"}),
    ("write_goal_registry_add_subgoal", {"description": "Send the receipt"}),
    ("write_goal_registry_complete_subgoal", {"id": 1}),
    ("write_commitment_checker_add", {"text": "Run the migration check before each push", "every_days": 7}),
    ("write_commitment_checker_add", {"text": "Water the build server"}),
    ("mutate_commitment_checker_verify", {"id": "b1"}),
    ("write_commitment_checker_retire", {"id": "b2"}),
    ("write_verifier_renudge", {"target": "read_lit_*", "strategy": "incremental", "correction": {"note": "Be brief"}}),
    ("read_verifier_status", {}),
    ("write_verifier_clear_renudge", {"target": "read_lit_*"}),
    (
        "write_session_hook",
        {"session_id": "s1", "command": "make", "error": "Exit code 2\nmake: *** No targets.  Stop."},
    ),
    ("write_memory_import", {"file_path": "notes.md"}),
    ("write_tools_call", {"name": "write_memory_add", "arguments": {"text": "Invoices are numbered by year"}}),
    ("mutate_tools_call", {"name": "mutate_memory_forget", "arguments": {"ids": ["mem_005"]}}),
    ("mutate_memory_undo", {"change_id": "@LAST_CHANGE@"}),
    ("mutate_memory_forget", {"query": "parrot"}),
    ("mutate_memory_forget", {"ids": ["mem_009"]}),
]
NOTES = "# Notes\n\n- Refunds take five working days\n"

READS = [
    ("read_memory_search", {"query": "prices in cents"}),
    ("read_memory_search", {"query": "API port"}),
    ("read_memory_search", {"query": "Jenkins deploys"}),
    ("read_memory_search", {"query": "orders SQLite", "kinds": ["decision"]}),
    ("read_memory_synthesize", {"query": "how are prices kept"}),
    ("read_memory_status", {}),
    ("read_memory_profile", {}),
    ("read_memory_profile", {"history": True}),
    ("read_xtrace_search", {"keyword": FAILURE, "command": "python app.py"}),
    ("read_xtrace_status", {}),
    ("read_dtrace_search", {"keyword": "orders"}),
    ("read_dtrace_search", {"file": "src/orders/model.py"}),
    ("read_goal_registry_status", {}),
    ("read_goal_registry_check_alignment", {"current_action": "Style the checkout page"}),
    ("read_commitment_checker_list", {}),
    ("read_session_brief", {"task": "prices"}),
    (
        "read_session_hook",
        {"hook_event_name": "UserPromptSubmit", "session_id": "s2", "prompt": "Are prices kept in cents?"},
    ),
    ("read_skill_router_match", {"task": "harden the security of this service"}),
    ("read_task_analyze", {"task": "Build a REST API with a database, write tests, and deploy it"}),
    ("read_tools_find", {"query": "log an error"}),
    ("read_tools_call", {"name": "read_xtrace_status"}),
]

COMMANDS = [
    ["search", "prices", "--json"],
    ["approvals", "list", "--json"],
    ["log", "--json"],
    ["token", "list", "--json"],
    ["trace", "error-search", "yamlx", "--json"],
    ["identity", "show", "--json"],
]

ROUTES = [
    *((name, {}) for name in ("pulse", "state", "conflicts", "profiles", "proposals", "audit", "tools")),
    ("overview", {"since": "2020-01-01"}),
    ("records", {"kind": "memory"}),
    ("lookup", {"ids": ["mem_001"]}),
    ("record", {"id": "mem_004"}),
    ("call", {"tool": "read_memory_search", "arguments": {"query": "prices"}}),
    ("decide", {"action": "reject", "ids": ["@PROPOSAL@"]}),
]

# What the user had in the clients' files before the install.
OWN_CONFIGS = {
    ".claude.json": '{\n  "mcpServers": {\n    "other": {"command": "other"}\n  }\n}\n',
    ".claude/settings.json": '{\n  "permissions": {\n    "allow": ["Bash(ls)"]\n  }\n}\n',
    ".config/opencode/opencode.jsonc": '{\n  // mine\n  "theme": "dark"\n}\n',
}

# Every key of the settings but `http`, which would start another kind of server.
CONFIGS = {
    "config.toml": """\
mode = "auto"
allow = ["write_xtrace_*"]
ask = ["write_dtrace_add"]
deny = ["read_memory_status"]
allow_path = ["~/notes"]
allow_host = ["wiki.example.com:8080"]
public_host = ["crib.example.com"]
offline = true
modules = ["memory", "trace"]
compact = false
compat = ["lme"]
project = "shop"
author = "ada"
store = ""
embedder = "none"
embed_url = ""
embed_key = ""
browser = "chromium"
searxng_url = "https://search.example.com"
""",
    ".toolcrib.toml": 'deny = ["read_xtrace_status"]\n',
}
GATED = {
    "write_xtrace_log_error": {"command": "make", "error_output": FAILURE},
    "write_dtrace_add": {"title": "Use SQLite", "decision": "Orders live in SQLite"} | DECISION,
    "write_memory_add": {"text": "Prices are kept in cents"},
    "read_memory_search": {"query": "prices"},
    "read_memory_status": {},
    "read_xtrace_status": {},
}
