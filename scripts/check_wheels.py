"""Checks that uv.lock has a wheel of every run-time dependency for each platform. It needs no network.

.venv/bin/python scripts/check_wheels.py

To mend a failure, give the dependency a marker or an older version in pyproject.toml. If only one extra needs it, its
absence can be accepted below instead, and in docs/platforms.md.
"""

import sys
import tomllib
from pathlib import Path

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

PYTHONS = (11, 12, 13, 14, 15)
# Each with its sys_platform, its platform_machine and the tags of the wheels that it takes.
PLATFORMS = {
    "Linux x86-64": ("linux", "x86_64", ["manylinux1_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(5, 29))]),
    "Linux ARM": ("linux", "aarch64", [f"manylinux_2_{n}_aarch64" for n in range(17, 29)]),
    "Alpine x86-64": ("linux", "x86_64", ["musllinux_1_1_x86_64", "musllinux_1_2_x86_64"]),
    "Alpine ARM": ("linux", "aarch64", ["musllinux_1_1_aarch64", "musllinux_1_2_aarch64"]),
    "macOS 14 ARM": ("darwin", "arm64", list(tags.mac_platforms((14, 0), "arm64"))),
    "macOS 13 ARM": ("darwin", "arm64", list(tags.mac_platforms((13, 0), "arm64"))),
    "macOS 13 Intel": ("darwin", "x86_64", list(tags.mac_platforms((13, 0), "x86_64"))),
    "Windows x86-64": ("win32", "AMD64", ["win_amd64"]),
    "Windows ARM": ("win32", "ARM64", ["win_arm64"]),
}
# The locked version has no wheel for these systems, so the launcher finds an older version or does without.
ACCEPTED = {
    "onnxruntime": ("Alpine", *(f"macOS 13 ARM, Python 3.{minor}" for minor in (11, 12, 13))),
    "ast-grep-py": ("Alpine",),
    "html-to-markdown": ("Alpine",),
    "playwright": ("Alpine",),
    "pyyaml": ("Windows ARM, Python 3.11",),  # its source installs without a compiler
}


def needed(packages, environment):
    """The locked packages that toolcrib and all its extras bring on one platform."""
    found, edges = {}, [{"name": "toolcrib", "extra": ["all"]}]
    while edges:
        edge = edges.pop()
        if "marker" in edge and not Marker(edge["marker"]).evaluate(environment):
            continue
        versions = [each for each in packages if each["name"] == edge["name"]]
        package = next(each for each in versions if edge.get("version") in (None, each.get("version")))
        for extra in (None, *edge.get("extra", ())):
            if (edge["name"], extra) not in found:
                found[edge["name"], extra] = package
                edges += package["optional-dependencies"][extra] if extra else package.get("dependencies", [])
    return [package for (name, extra), package in found.items() if not extra and name != "toolcrib"]


def missing_wheels(packages):
    offered = {
        (each["name"], each.get("version")): {
            tag for wheel in each.get("wheels", ()) for tag in parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
        }
        for each in packages
    }
    for name, (system, machine, platform_tags) in PLATFORMS.items():
        for minor in PYTHONS:
            label, python = f"{name}, Python 3.{minor}", (3, minor)
            taken = {*tags.cpython_tags(python, [f"cp3{minor}"], platform_tags)}
            taken |= {*tags.compatible_tags(python, f"cp3{minor}", platform_tags)}
            environment = {
                "sys_platform": system,
                "platform_system": {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}[system],
                "os_name": "nt" if system == "win32" else "posix",
                "platform_machine": machine,
                "platform_release": {"macOS 13": "22.6.0", "macOS 14": "23.6.0"}.get(name[:8], "6.8.0-45-generic"),
                "python_version": f"3.{minor}",
                "python_full_version": f"3.{minor}.9",
            }
            for package in needed(packages, environment):
                is_accepted = label.startswith(ACCEPTED.get(package["name"], ()))
                if not is_accepted and taken.isdisjoint(offered[package["name"], package["version"]]):
                    yield f"{package['name']} {package['version']} has no wheel for {label}"


if __name__ == "__main__":
    lock = tomllib.loads((Path(__file__).resolve().parent.parent / "uv.lock").read_text(encoding="utf-8"))
    sys.exit("\n".join(sorted(missing_wheels(lock["package"]))) or None)
