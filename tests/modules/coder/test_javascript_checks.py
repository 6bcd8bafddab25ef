"""Runs the examples of javascript-checks.toml, here and in ESLint."""

import json

import pytest

from tests.support.programs import need, run
from toolcrib.core.shipped import load_data

CHECKS = load_data("coder", "javascript-checks.toml")


def lines_found(crib, rule, code, language="javascript"):
    answer = crib.call("read_coder_review", code=code, language=language)
    assert answer["syntax_errors"] == [], code
    return sorted(found["line"] for found in answer["bugs"] + answer["style"] if found["rule"] == rule)


@pytest.mark.parametrize("language", ["javascript", "typescript"])
def test_each_check_matches_only_its_bad_examples(crib, language):
    for rule, check in CHECKS.items():
        for code in check["bad"] + check["good"]:
            assert bool(lines_found(crib, rule, code, language)) == (code in check["bad"]), (rule, code)


def test_eslint_reports_the_same_lines(crib, project):
    examples = [(rule, code) for rule, check in CHECKS.items() for code in check["bad"] + check["good"]]
    names = [
        f"{n}.{'mjs' if 'import ' in code or 'export ' in code else 'cjs'}" for n, (_, code) in enumerate(examples)
    ]
    for name, (_, code) in zip(names, examples, strict=True):
        (project / name).write_text(code)
    rules = json.dumps(dict.fromkeys(CHECKS, 2))
    done = run(need("eslint"), "--no-config-lookup", "--rule", rules, "--format", "json", *names, cwd=project)
    reports = {report["filePath"]: report["messages"] for report in json.loads(done.stdout)}
    for name, (rule, code) in zip(names, examples, strict=True):
        messages = reports[str(project / name)]
        assert not any(message.get("fatal") for message in messages), code
        assert lines_found(crib, rule, code) == [one["line"] for one in messages if one["ruleId"] == rule], code


def test_typescripts_own_forms_raise_nothing(crib):
    code = """
        import type { Shape } from "./shape";
        export function area(a: number): number;
        export function area(a: Shape): number;
        export function area(a: any) { return (a?.size)!.width; }
        export class Box implements Shape {
          constructor(private readonly side: number) {}
          grow(by: number): void;
          grow(by: string): void;
          grow(by: any) { const limit = 1; let next: typeof limit = by; return next; }
        }
    """
    answer = crib.call("read_coder_review", code=code, language="typescript")
    assert answer["bugs"] + answer["style"] == []


def test_a_second_let_is_reported_which_eslint_cannot_parse(crib):
    assert lines_found(crib, "no-redeclare", "let a = 1;\nconst a = 2;") == [2]
