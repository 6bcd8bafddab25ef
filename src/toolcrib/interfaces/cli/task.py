"""`toolcrib task analyze|plan|run`."""

import argparse
import hashlib
import json
import shutil
import signal
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import default_home
from toolcrib.interfaces.cli.common import add_common_flags, open_terminal, print_result, say
from toolcrib.interfaces.tasks.dag import dag_from, load_dag, mermaid
from toolcrib.interfaces.tasks.programs import runner_words
from toolcrib.interfaces.tasks.run import Run


def add_task(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    analyze = actions.add_parser("analyze", help="score a task and list its workstreams")
    analyze.set_defaults(run=_analyze)
    plan = actions.add_parser("plan", help="write the workstreams as a DAG file and a Mermaid picture")
    plan.add_argument("--output", "--out", "-o", type=Path, default=Path("task-dag.json"), metavar="FILE")
    plan.add_argument("--force", action="store_true", help="overwrite the files")
    plan.set_defaults(run=_plan)
    for action in (analyze, plan):
        action.add_argument("words", nargs="*", metavar="TASK")
        action.add_argument("--task", help="the same as TASK")
        add_common_flags(action)
    run = actions.add_parser("run", help="run a DAG file's prompts through an agent")
    run.add_argument("file", type=Path)
    run.add_argument("--task", help="fills {task} in the templates; by default the file's own")
    run.add_argument("--runner", default="claude", help="claude, opencode, or 'COMMAND {prompt}'")
    run.add_argument("--max-concurrency", type=int, metavar="N")
    run.add_argument("--error-mode", choices=("abort", "continue"))
    again = run.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="go on with an unfinished run (the default)")
    again.add_argument("--fresh", action="store_true", help="run every node again")
    run.add_argument("--json", action="store_true", help="print JSON, for scripts")
    run.set_defaults(run=_run)


def _analysis(args: argparse.Namespace) -> tuple[str, dict[str, Any]]:
    task = args.task or " ".join(args.words)
    with open_terminal(args) as terminal:
        return task, terminal.call("read_task_analyze", task=task)


def _analyze(args: argparse.Namespace) -> None:
    _, analysis = _analysis(args)
    lines = [f"Score {analysis['score']} of 100, {analysis['level']}. {analysis['reason']}", ""]
    lines += [
        f"  {factor['name']:<9}{factor['points']:>3} of {factor['most']:<3} {', '.join(factor['found'])}".rstrip()
        for factor in analysis["factors"]
    ]
    for stream in analysis["workstreams"]:
        lines += ["", f"{stream['id']}  {stream['description']}"]
        lines += [f"    after {earlier}: {why}" for earlier, why in stream["why"].items()]
    print_result(args, analysis, "\n".join(lines))


def _plan(args: argparse.Namespace) -> None:
    dag = dag_from(*_analysis(args))
    picture = args.output.parent / f"{args.output.name.removesuffix('.json')}.mmd"
    files = {args.output: json.dumps(dag, indent=2, ensure_ascii=False) + "\n", picture: mermaid(dag)}
    try:
        for path, text in files.items():
            if not args.force and path.exists() and path.read_text(encoding="utf-8", errors="replace") != text:
                raise ToolError("invalid_arguments", f"{path} exists. Pass --force, or another --output.")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as problem:
        raise ToolError("upstream_error", f"Can't write the plan: {problem}") from problem
    result = {"dag_file": str(args.output), "mermaid_file": str(picture), "dag": dag}
    print_result(
        args, result, f"{files[picture]}\nWrote {args.output} and {picture}. Read them, then `toolcrib task run`."
    )


def _run(args: argparse.Namespace) -> int:
    dag, runner = load_dag(args.file), runner_words(args.runner)
    task = args.task or dag.task or ""
    uses_task = any("{task}" in node.template for node in dag.nodes.values())
    if args.task and not uses_task:
        say("No template has {task} in it, so the prompts don't hold --task.")
    if uses_task and not task:
        raise ToolError("invalid_arguments", f"{args.file} names no task. Pass --task.")
    if args.max_concurrency is not None:
        if args.max_concurrency < 1:
            raise ToolError("invalid_arguments", "--max-concurrency must be at least 1.")
        dag = replace(dag, max_concurrency=args.max_concurrency)
    if args.error_mode:
        dag = replace(dag, abort_on_error=args.error_mode == "abort")
    folder = _run_folder(args, task)
    for ending in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, ending):
            signal.signal(getattr(signal, ending), signal.default_int_handler)
    run, status = Run(dag, task, runner, folder, say), 130
    try:
        status = 0 if run.execute() else 1
    except KeyboardInterrupt:
        say("Interrupted.")
    if status:
        say("Run the same command again to go on from here.")
    else:
        (folder / "finished").touch()
    nodes = [
        {"id": name, "status": each.status, "attempts": each.attempts, "output": each.output, "problem": each.problem}
        for name, each in run.nodes.items()
    ]
    outputs = [f"## {node['id']} ({node['status']})\n{node['output'] or node['problem']}".strip() for node in nodes]
    print_result(args, nodes, "\n\n".join(outputs))
    return status


def _run_folder(args: argparse.Namespace, task: str) -> Path:
    name = hashlib.sha256(repr((args.file.resolve(), Path.cwd(), task)).encode()).hexdigest()[:16]
    folder = default_home() / "runs" / name
    if args.fresh or ((folder / "finished").exists() and not args.resume):
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "finished").unlink(missing_ok=True)
    return folder
