"""One run of a DAG. Each finished node's output is kept on disk, so that an unfinished run can go on."""

import hashlib
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from toolcrib.interfaces.tasks import programs
from toolcrib.interfaces.tasks.dag import Dag, Node

_POLL_S = 0.03
_HEARTBEAT_S = 30
_NOTE_BYTES = 400  # room for a heading, and for the line that says where the rest of a long output is


@dataclass
class Progress:
    node: Node
    status: str = "waiting"  # then running, and one of done, failed, skipped or stopped
    attempts: int = 0
    output: str = ""
    problem: str = ""
    process: "subprocess.Popen[bytes] | None" = None
    started_at: float = 0.0
    retry_at: float = 0.0
    stem: Path = Path()  # of its files; named after its prompt, so a changed prompt runs again


class Run:
    def __init__(self, dag: Dag, task: str, runner: list[str], folder: Path, report: Callable[[str], None]) -> None:
        self._dag = dag
        self._task = task
        self._runner = runner
        self._folder = folder
        self._report = report
        self.nodes = {name: Progress(node) for name, node in dag.nodes.items()}

    def execute(self) -> bool:
        """Whether every node succeeded. However this call ends, it first ends the nodes that are running."""
        began = beat = time.monotonic()
        try:
            while self._having("waiting", "running"):
                for progress in self._having("running"):
                    self._poll(progress)
                if self._dag.abort_on_error and self._having("failed"):
                    break
                if time.monotonic() - began > self._dag.timeout_s:
                    self._report(f"The run timed out after {self._dag.timeout_s:g} s.")
                    break
                for progress in self._having("waiting"):
                    self._consider(progress)
                if time.monotonic() - beat > _HEARTBEAT_S:
                    beat = time.monotonic()
                    self._report(f"Still running: {', '.join(each.node.id for each in self._having('running'))}")
                time.sleep(_POLL_S)
        finally:
            for progress in self._having("running", "waiting"):
                if progress.process:
                    programs.end_group(progress.process)
                self._settle(progress, "stopped" if progress.process else "skipped")
        return len(self._having("done")) == len(self.nodes)

    def _having(self, *statuses: str) -> list[Progress]:
        return [progress for progress in self.nodes.values() if progress.status in statuses]

    def _consider(self, progress: Progress) -> None:
        needed = {self.nodes[name].status for name in progress.node.needs}
        if needed & {"failed", "skipped"}:
            self._settle(progress, "skipped", "a node that it needs did not succeed")
        elif needed <= {"done"} and time.monotonic() >= progress.retry_at:  # noqa: SIM102
            if len(self._having("running")) < self._dag.max_concurrency:
                self._start(progress)

    def _start(self, progress: Progress) -> None:
        prompt = self._prompt(progress.node)
        inputs = repr((progress.node.id, prompt, [self.nodes[name].output for name in progress.node.needs]))
        stem = progress.stem = self._folder / hashlib.sha256(inputs.encode()).hexdigest()[:16]
        if stem.with_suffix(".out").exists():
            progress.output = _text(stem.with_suffix(".out"))
            self._settle(progress, "done", "kept from the earlier run")
            return
        progress.attempts += 1
        try:
            progress.process = programs.start(self._runner, prompt, stem.with_suffix(".part"), stem.with_suffix(".err"))
        except (OSError, ValueError) as problem:  # no argument can hold NUL
            self._settle(progress, "failed", f"the runner did not start: {getattr(problem, 'strerror', problem)}")
            return
        progress.status, progress.started_at = "running", time.monotonic()
        self._report(f"{progress.node.id}: started" + f", attempt {progress.attempts}" * (progress.attempts > 1))

    def _poll(self, progress: Progress) -> None:
        node, process, stem = progress.node, progress.process, progress.stem
        assert process is not None
        code, took = process.poll(), time.monotonic() - progress.started_at
        if code is None and took <= node.timeout_s:
            return
        if code == 0:
            progress.process = None
            progress.output = _text(stem.with_suffix(".part").replace(stem.with_suffix(".out")))
            self._settle(progress, "done", f"{took:.1f} s")
            return
        programs.end_group(process)
        progress.process = None
        said = (_text(stem.with_suffix(".err")).strip() or _text(stem.with_suffix(".part")).strip())[-300:]
        problem = f"timed out after {node.timeout_s:g} s" if code is None else f"exit code {code}. {said}".strip()
        if progress.attempts > node.retries:
            self._settle(progress, "failed", problem)
        else:
            progress.status, progress.retry_at = "waiting", time.monotonic() + node.retry_delay_s
            self._report(f"{node.id}: will retry ({problem})")

    def _settle(self, progress: Progress, status: str, remark: str = "") -> None:
        progress.status, progress.problem = status, remark * (status != "done")
        count = len(self.nodes) - len(self._having("waiting", "running"))
        self._report(f"[{count}/{len(self.nodes)}] {progress.node.id}: {status}" + f" ({remark})" * bool(remark))

    def _prompt(self, node: Node) -> str:
        """The template, then each needed output. What doesn't fit one argument is left in its file."""
        parts = [node.template.replace("{task}", self._task)]
        room = programs.PROMPT_BYTES - len(parts[0].encode(errors="replace")) - _NOTE_BYTES * len(node.needs)
        outputs = {name: self.nodes[name].output.encode() for name in node.needs}
        share = room if sum(map(len, outputs.values())) <= room else max(0, room // max(1, len(outputs)))
        for name, output in outputs.items():
            rest = f"\n(Cut short. All of it is in {self.nodes[name].stem.with_suffix('.out')})"
            parts.append(f"Output of {name}:\n{output[:share].decode(errors='ignore')}" + rest * (len(output) > share))
        return "\n\n".join(parts)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").replace("\0", "")  # an argument can't hold NUL
