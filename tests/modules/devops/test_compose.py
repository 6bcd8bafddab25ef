import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.programs import need, run
from toolcrib.core.shipped import load_data

TOOL = "read_devops_compose_generator"
EVERY_KEY = {
    "name": "app", "image": "ghcr.io/acme/app:1.2", "container_name": "app", "command": "serve --port 80",
    "entrypoint": ["sh", "-c"], "restart": False, "expose": [9000], "labels": {"a.b": True},
    "ports": [80, "22:22", {"target": 53, "published": 5353, "protocol": "udp"}],
    "environment": ["A=1", "FROM_SHELL"], "env_file": "app.env", "secrets": ["token"], "profiles": [],
    "volumes": ["data:/data", "./my conf:/conf:ro,Z", "/scratch", {"source": "/a:b", "target": "/b"}],
    "sysctls": {"net.core.somaxconn": 1024}, "hostname": "app", "domainname": "example.com", "user": 1000,
    "userns_mode": "host", "working_dir": "/app", "platform": "linux/amd64", "runtime": "runc", "ipc": "host",
    "pid": "host", "pull_policy": "missing", "cap_add": "NET_ADMIN", "cap_drop": ["ALL", "ALL"],
    "devices": ["/dev/dri:/dev/dri"], "dns": "192.0.2.1", "dns_search": ["example.com"], "group_add": [44],
    "extra_hosts": ["host.docker.internal:host-gateway"], "security_opt": ["no-new-privileges:true"],
    "tmpfs": ["/tmp"], "init": True, "privileged": False, "read_only": "yes", "stdin_open": True, "tty": True,
    "cpus": 0.5, "mem_limit": "512m", "mem_reservation": "128MB", "shm_size": 67108864, "pids_limit": 100,
    "stop_signal": "SIGINT", "stop_grace_period": 30, "networks": {"back": {"aliases": ["api"]}},
    "logging": {"driver": "local", "options": {"max-file": 3}},
    "ulimits": {"memlock": -1, "nofile": {"soft": 1024, "hard": 2048}},
    "depends_on": {"db": {"condition": "service_healthy"}, "side": None},
    "build": {"target": "prod", "args": ["V=1"], "labels": {"a": "b"}, "cache_from": "app"},
    "healthcheck": {"test": ["true"], "interval": "1m30s", "retries": "3", "start_period": "5s"},
}  # fmt: skip
OTHERS = [
    {
        "name": "db",
        "image": "postgres:17",
        "networks": ["back"],
        "healthcheck": {"test": "pg_isready"},
        "deploy": {
            "replicas": 1,
            "restart_policy": {"condition": "on-failure", "delay": "5s", "max_attempts": 3},
            "resources": {
                "limits": {"cpus": 2, "memory": "1G"},
                "reservations": {"devices": [{"driver": "nvidia", "count": "all", "capabilities": ["gpu"]}]},
            },
        },
    },
    {"name": "side", "build": "./side", "network_mode": "service:db"},
]
HOSTILE = [
    "pa$word",
    "${HOME}",
    "$$",
    "a\"b'c",
    "x\nprivileged: true",
    "no",
    "1e3",
    "0o7",
    "~",
    "# c",
    "a: b",
    " é\t",
    "",
]


@pytest.fixture
def config(crib, project):
    """Generates a file, and gives what the real Compose reads from it."""

    def check(env=None, **arguments):
        (project / "compose.yaml").write_text(crib.call(TOOL, **arguments)["compose"], encoding="utf-8")
        done = run(need("docker-compose"), "config", "--format", "json", cwd=project, env=env)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout.replace("$$", "$"))  # it escapes its own output again

    return check


def service(name="web", **fields):
    return {"name": name, "image": "nginx:1.27", **fields}


def test_every_loose_spelling_passes_compose(config, project):
    (project / "app.env").write_text("B=2\n", encoding="utf-8")
    services = [EVERY_KEY, *OTHERS]
    assert {key for each in services for key in each} == {"name", *load_data("devops", "compose.toml")["service"]}
    read = config(services=services, networks=[{"name": "back", "internal": True}], secrets={"token": "./token.txt"})
    app = read["services"]["app"]
    assert [(port.get("published"), port["target"]) for port in app["ports"]] == [(None, 80), ("22", 22), ("5353", 53)]
    assert [mount.get("source") for mount in app["volumes"]] == ["data", str(project / "my conf"), None, "/a:b"]
    assert read["networks"]["back"]["internal"] is True
    assert app["restart"] == "no" and list(read["volumes"]) == ["data"]


def test_hostile_text_stays_text(config, project):
    values = {f"V{index}": value for index, value in enumerate(HOSTILE)}
    mount = "./a $b 'c'\n\"d\""
    read = config(services=[service("123", environment=values, command=HOSTILE, volumes=[f"{mount}:/data"])])
    web = read["services"]["123"]
    assert (web["environment"], web["command"]) == (values, HOSTILE)
    assert web["volumes"][0]["source"] == str(project / mount) and "privileged" not in web


@settings(max_examples=8)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), min_size=20, max_size=20))
def test_any_value_is_read_back_equal(config, texts):
    values = {f"V{index}": text for index, text in enumerate(texts)}
    assert config(services=[service(environment=values)])["services"]["web"]["environment"] == values


def test_interpolate_leaves_only_braced_variables_to_compose(config):
    web = service(image="app:${TAG:-1}", environment={"A": "${PASS}-$x"})
    read = config(services=[web], interpolate=True, env={"PASS": "p"})["services"]["web"]
    assert (read["image"], read["environment"]) == ("app:1", {"A": "p-$x"})


def test_podman_gets_full_image_names_and_services_join_the_networks(config):
    services = [service(), service("db", image="bitnami/redis:8"), service("own", image="quay.io/a/b:1")]
    read = config(services=services, networks=["front"], runtime="podman")["services"]
    assert [read[name]["image"] for name in ("web", "db", "own")] == [
        "docker.io/library/nginx:1.27",
        "docker.io/bitnami/redis:8",
        "quay.io/a/b:1",
    ]
    assert all(list(each["networks"]) == ["front"] for each in read.values())


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("8080:80", "8080:81", True),
        ("8000-8010:8000-8010", "127.0.0.1:8005:80", True),
        ("0.0.0.0:80:80", {"target": 80, "published": "080", "host_ip": "127.0.0.1"}, True),
        ("53:53/udp", "53:53", False),
        ("127.0.0.1:80:80", "127.0.0.2:80:80", False),
        ("[::1]:80:80", "127.0.0.1:80:80", False),
        ("80", "80", False),
    ],
)
def test_port_clashes(crib, first, second, clash):
    answer = crib.reply(TOOL, {"services": [service("a", ports=[first]), service("b", ports=[second])]})
    assert answer.is_error == clash == ("clashes: both a and b" in answer.text)


@pytest.mark.parametrize(
    ("services", "cause"),
    [
        ([], "is empty"),
        ([{"image": "x"}], "needs a name"),
        ([{"name": "a"}], "needs an image or a build"),
        ([service("a b")], "letters, digits"),
        ([service(container_name="a")], "two or more"),
        ([service(), service()], "defined twice"),
        ([service(enviroment={})], "Did you mean 'environment'?"),
        ([service(depends_on=["bd"]), service("db")], "refers to 'bd'"),
        ([service(networks=["back"])], "not in `networks`"),
        ([service(secrets=["key"])], "not in `secrets`"),
        ([service(network_mode="service:vpn")], "refers to 'vpn'"),
        ([service("a", depends_on="b"), service("b", depends_on="a")], "cycle"),
        ([service("a", depends_on="b"), service("b", profiles=["x"])], "same profiles"),
        ([service("a", container_name="cc"), service("b", container_name="cc")], "same container_name"),
        ([service(ports=["70000:80"])], "1 to 65535"),
        ([service(ports=["80:80"], deploy={"replicas": 2})], "2 replicas"),
        ([service(volumes=["data/db:/db"])], "host path"),
        ([service(volumes=["aa:/db", "bb:/db/"])], "two things"),
        ([service(ports=["${PORT}:80"])], "needs `interpolate` and a default"),
        ([{"services": {"web": {"image": "a"}}, "config": {"a": 1}}], "Did you mean 'configs'?"),
        ([service(command="echo 'a")], "can't be split"),
    ],
)
def test_refusals_name_the_cause(crib, services, cause):
    refusal = crib.refusal(TOOL, services=services)
    assert refusal["error"] == "invalid_arguments" and cause in refusal["message"]


WEB = {"image": "nginx", "ports": [{"host": 8080, "container": 80}], "networks": ["back"]}


@pytest.mark.parametrize(
    "arguments",
    [
        {"services": {"web": WEB, "db": "redis:8"}, "networks": {"back": {"internal": True}}},
        {
            "services": {
                "version": "3",
                "services": {"web": WEB, "db": "redis:8"},
                "networks": {"back": {"internal": 1}},
            }
        },
    ],
)
def test_composes_own_shapes_mean_the_same_as_lists(crib, arguments):
    web = {"name": "web"} | WEB | {"ports": [{"published": 8080, "target": 80}]}
    listed = crib.call(TOOL, services=[web, service("db", image="redis:8")], networks=[{"name": "back", "internal": 1}])
    assert crib.call(TOOL, **arguments) == listed


def test_a_shell_line_gets_a_shell_and_a_port_takes_a_variable(config):
    web = service(command="migrate && serve", ports=["${PORT:-8080}:80"])
    read = config(services=[web], interpolate=True, env={"PORT": "81"})["services"]["web"]
    assert (read["command"], read["ports"][0]["published"]) == (["sh", "-c", "migrate && serve"], "81")
