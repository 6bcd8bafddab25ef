import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.programs import need, run
from toolcrib.modules.devops.compose_file import ComposeFile
from toolcrib.modules.devops.compose_spec import keys_of

TOOL = "read_devops_compose_check"
EVERY_KEY = (Path(__file__).parent / "data/every-key.yaml").read_text("utf-8")
WEB = "services:\n  web:\n    image: acme/web:1\n"
DB = "  db:\n    image: postgres:17\n"


@pytest.fixture
def check(crib, project):
    def check(text, name="compose.yaml"):
        (project / name).write_bytes(text.encode())
        return crib.call(TOOL, file_path=name)

    return check


def config(project, *files):
    return run(need("docker-compose"), *(f"--file={name}" for name in files), "config", "--format", "json", cwd=project)


def found(answer):
    return [(each["line"], each["rule"]) for each in answer["findings"]]


def test_every_key_passes_the_check_and_the_generator_unchanged(check, crib, project):
    assert found(check(EVERY_KEY)) == []
    wanted, document = json.loads(config(project).stdout), ComposeFile.read(EVERY_KEY).content
    assert {key for service in document["services"].values() for key in service} == keys_of("service").keys()
    assert check(crib.call("read_devops_compose_generator", services=[document])["compose"])["valid"]
    assert json.loads(config(project).stdout) == wanted


REFUSED = [
    (WEB + "\tports: []\n", 4, "yaml"),
    (WEB + '    user: "app\n    tty: true\n', 4, "yaml"),
    (WEB + "    image: other:1\n", 4, "duplicate-key"),
    (WEB + "    enviroment: {}\n", 4, "unknown-key"),
    (WEB + "db:\n  image: redis:8\n", 4, "unknown-key"),
    (WEB + "    ports: 80:80\n", 4, "wrong-type"),
    (WEB + "    environment:\n      - A: b\n", 5, "wrong-type"),
    (WEB + "    healthcheck:\n      interval: 30\n", 5, "wrong-type"),
    (WEB + "    mem_limit: lots\n", 4, "invalid-value"),
    (WEB + "    command: echo 'a\n", 4, "invalid-value"),
    (WEB + "    ports:\n      - 80:80\n      - 70000:80\n", 6, "invalid-port"),
    (WEB + "    volumes:\n      - data/db:/db\n", 5, "undefined-volume"),
    (WEB + "    volumes:\n      - ./a::ro\n", 5, "invalid-mount"),
    (WEB + "    networks: [back]\n", 4, "undefined-network"),
    (WEB + "    secrets:\n      - source: key\n", 5, "undefined-secret"),
    (WEB + "    depends_on: [bd]\n" + DB, 4, "undefined-service"),
    (WEB + "    depends_on: [db]\n" + DB + "    profiles: [x]\n", 4, "profile-mismatch"),
    (WEB + "    links: [db]\n" + DB + "    depends_on: [web]\n", 4, "dependency-cycle"),
    (WEB + "    container_name: cc\n" + DB + "    container_name: cc\n", 7, "duplicate-container-name"),
    (WEB + "    network_mode: host\n    networks: [default]\n", 4, "conflict"),
    (WEB + "    user: ${UID\n", 4, "interpolation"),
    (WEB + "    env_file: absent.env\n", 4, "missing-file"),
    (WEB + "    extends: base\n", 4, "undefined-service"),
    (WEB + "include: [absent.yaml]\n", 4, "missing-file"),
    (WEB + "  x-base:\n    tty: true\n", 4, "no-image"),
    ("# nothing yet\n", 1, "no-services"),
    (WEB + "---\n", 5, "yaml"),
    (WEB + "    user: é\x01\n", 4, "yaml"),
    (WEB + "    cpu_count: !<int> many\n", 4, "invalid-value"),
    ("services:\n  web:\n    tty: true\n", 2, "no-image"),
    ("x-a: &a\n  restrat: always\n" + WEB + "    <<: *a\n", 2, "unknown-key"),
]
LET_THROUGH = [
    (WEB + "    ports: [8000-8010:8000-8010]\n  api:\n    build: .\n    ports: ['${P:-8005}:80']\n", 7, "port-clash"),
    (WEB + "    ports: [80:80]\n    scale: 2\n", 4, "port-clash"),
    (WEB + "    environment:\n      - DB_PASSWORD=hunter2\n", 5, "plaintext-secret"),
    (WEB + "    environment:\n      URL: postgres://app:hunter2@db/app\n", 5, "plaintext-secret"),
    (WEB + "    command: redis-server --requirepass hunter2\n", 4, "plaintext-secret"),
    (WEB + DB + "    ports:\n      - 127.0.0.1:5432:5432\n      - 0.0.0.0:5433:5432\n", 8, "database-exposed"),
    (WEB + DB + "    ports: ['${DB_PORT:-1}:5432']\n", 6, "database-exposed"),
    (WEB + "    ports: [6379]\n", 4, "database-exposed"),
    (WEB + "    environment: {HASH: a$word}\n", 4, "unescaped-dollar"),
    (WEB + "    command: migrate && serve\n", 4, "shell-operator"),
    (WEB + "    restart: sometimes\n", 4, "invalid-value"),
    (WEB + "    profiles: [x]\n    networks: [back]\n", 5, "undefined-network"),
]


@pytest.mark.parametrize(("text", "line", "rule"), REFUSED + LET_THROUGH, ids=lambda value: ascii(str(value)[-25:]))
def test_a_fault_has_its_line_and_compose_agrees_on_the_verdict(check, project, text, line, rule):
    answer = check(text)
    assert found(answer) == [(line, rule)]
    assert answer["valid"] == ((text, line, rule) in LET_THROUGH) == (config(project).returncode == 0)
    assert answer["findings"][0]["fix"] and "hunter2" not in str(answer)
    assert check("\ufeff" + text.replace("\n", "\r\n")) == answer


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WEB + "\ttty: true\n", "tabs"),
        (f"```yaml\n{WEB}```\n", "fence"),
        (WEB.replace(": ", ":\xa0") + "    tty: true\n", "U+00A0"),
    ],
)
def test_broken_yaml_names_a_cause_that_is_hard_to_see(check, text, cause):
    assert cause in check(text)["findings"][0]["fix"]


def test_harmless_twins_have_no_findings(check):
    text = WEB + "    ports: [53:53, 53:53/udp, 127.0.0.1:80:80, 127.0.0.2:80:80, '${PORT}:81']\t# tab\n"
    text += "    volumes: ['${DATA}:/data', '$PWD/a:/a', 'C:\\data:/c', '${X:-./x}:/x']\n    environment:\n"
    text += "      DB_PASSWORD: ${DB_PASSWORD:?}\n      DB_PASSWORD_FILE: /run/secrets/db\n      API_TOKEN:\n"
    answer = check(text + "      URL: postgres://app:${DB_PASSWORD}@db/app\n" + DB + "    expose: [5432]\n")
    assert (found(answer), "DB_PASSWORD" in answer["notices"][0]) == ([], True)


def test_included_extended_and_overridden_files_count(check, project):
    check("services:\n" + DB + "  base:\n    image: acme/base:1\n    ports: [81:80]\n", "more.yaml")
    own = "include: [more.yaml]\nservices:\n  web:\n    extends: {file: more.yaml, service: db}\n    depends_on: [db]\n"
    assert (found(check(own)), config(project).returncode) == ([], 0)
    answer = check("services:\n  web:\n    ports: [81:81]\n    depends_on: [db]\n", "compose.prod.yaml")
    assert (answer["valid"], found(answer)) == (True, [(3, "database-exposed"), (3, "port-clash")])
    assert config(project, "compose.yaml", "compose.prod.yaml").returncode == 0


def test_defaults_nest_and_hold_braces_and_a_list_holds_a_question_mark(check, project):
    text = WEB + "    command: [curl, http://web/up?full=1]\n    environment:\n      A: ${A:-${B:-${C:-x}}}\n"
    text += """      B: '${B:-{"a":{"b":1}}}'\n      C: '${C:-a{b}'\n      D: $${D}\n"""
    assert found(check(text)) == []
    service = ComposeFile.read(text).content["services"]["web"]
    assert service["environment"] == {"A": "x", "B": '{"a":{"b":1}}', "C": "a{b", "D": "${D}"}
    assert service["command"] == json.loads(config(project).stdout)["services"]["web"]["command"]


@pytest.mark.parametrize(
    ("own", "name", "other", "findings"),
    [
        ("", "compose.override.yaml", "web: {depends_on: [db]}", [(2, "undefined-service")]),
        ("    links: [db]\n" + DB, "compose.override.yaml", "db: {links: [web]}", [(4, "dependency-cycle")]),
        ("    container_name: cc\n    scale: 2\n", "compose.override.yaml", "web: {scale: 1}", []),
        ("    networks: [default]\n", "compose.override.yml", "web: {network_mode: host, networks: !reset []}", []),
        ("include: [more.yaml]\n", "more.yaml", "db: {tty: true}", [(4, "no-image")]),
        ("    extends: {file: a.yaml, service: a}\n", "a.yaml", "a: {volumes: [data:/d]}", [(2, "undefined-volume")]),
    ],
)
def test_the_verdict_is_that_of_all_the_files_together(check, project, own, name, other, findings):
    (project / name).write_text(f"services:\n  {other}\n", "utf-8")
    answer = check(WEB + own)
    assert found(answer) == findings
    assert answer["valid"] == (not findings) == (config(project).returncode == 0)


def test_of_two_files_in_a_folder_it_checks_the_one_that_compose_takes(check, crib, project):
    check(WEB, "docker-compose.yml")
    check("services: 1", "docker-compose.yaml")
    assert crib.call(TOOL, file_path=".")["valid"] and config(project).returncode == 0


def test_aliases_that_multiply_are_refused(crib, project):
    levels = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    for text in ("\n".join(["x-0: &a0 [1]", *levels]), "a: &a [*a]", "[" * 500, "- " * 500):
        (project / "compose.yaml").write_text(text, "utf-8")
        assert crib.refusal(TOOL, file_path=".")["error"] == "too_large"


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@settings(max_examples=40)
@given(st.data())
def test_no_damage_breaks_the_check_or_the_generator(check, crib, data):
    document = ComposeFile.read(EVERY_KEY).content
    holder, key = data.draw(st.sampled_from(list(slots(document))))
    holder[key] = data.draw(st.sampled_from([None, True, -1, 1.5, "", "x", "${X}", [], [[1]], [{}], {}, {"a": {}}]))
    check(json.dumps(document))
    assert crib.reply("read_devops_compose_generator", {"services": [document]}).body.get("error") != "internal_error"


SCRAPS = [
    *"\t\n\r\x85\u2028\ufeff\x1b'\"[]{}:-?#|>%é",
    "${",
    "${A:-",
    "&a ",
    "*a",
    "<<: ",
    "!reset ",
    "!!int ",
    "\n---\n",
]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, len(EVERY_KEY)), st.integers(0, 40), st.sampled_from(SCRAPS)), max_size=3))
def test_damaged_text_gets_findings_on_its_lines(crib, project, edits):
    text = EVERY_KEY
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    (project / "compose.yaml").write_bytes(text.encode())
    answer = crib.reply(TOOL, {"file_path": "."}).body
    if answer.get("error") != "too_large":  # an alias may now lie inside its own anchor
        assert all(1 <= line <= len(text.splitlines()) + 1 for line, _ in found(answer))
