"""Imports what a project already has: transcripts, commits, and the notes that people and clients keep."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from toolcrib.capture.commits import MOST_COMMITS, learn_commits, unlearned
from toolcrib.capture.folders import ProjectFolders, Roots
from toolcrib.capture.live import INITIALISED, head_mark
from toolcrib.capture.transcripts import Intake, position_name
from toolcrib.clients import all_clients, find_transcripts
from toolcrib.clients.transcript import Transcript
from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import tightened_by_project
from toolcrib.core.tool import Result
from toolcrib.modules.memory.imports import adr, from_laptop, landing
from toolcrib.modules.memory.imports.batch import MOST_LISTED
from toolcrib.modules.memory.imports.folders import Listing
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.modules.memory.imports.sources import read_files
from toolcrib.store import marks
from toolcrib.store.clock import stamp
from toolcrib.store.pacing import sharing_the_interpreter
from toolcrib.store.places import checked_out, git
from toolcrib.store.projects import checkouts

_OLD_AFTER = timedelta(days=14)  # see `RECENT_ONLY`
_NEVER_OLD = 10  # of the latest transcripts
_MOST_NAMED = 5  # of the transcripts with skipped lines
_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|vendor|third[-_]party|fixtures|testdata|templates?)/", re.IGNORECASE)
_NO_FOLDER = "it names no working folder. If it is this project's, pass it to `toolcrib import`"
_INDEX_LINE = re.compile(r"#.*|[-*] +\[.*\]\(.+\.md\).*|")


class History:
    """One run, written in many short transactions that make up one change."""

    def __init__(self, ctx: WriteContext, dry_run: bool) -> None:
        self._ctx, self._dry_run = ctx, dry_run
        self._intake = Intake(ctx, by_import=True, dry_run=dry_run)
        self._added: Counter[str] = Counter()
        self._present = 0
        self._replaced = Counter(Plan().counts())
        self._skipped: list[dict[str, str]] = []
        self._unlisted = 0
        self._note_files: Counter[str] = Counter()

    def take_transcripts(self, transcripts: Iterable[Transcript]) -> None:
        ordered = sorted(transcripts, key=_last_written)  # so a session comes before its forks
        long_ago = stamp(datetime.now(UTC) - _OLD_AFTER)
        with self._keeping_what_is_done():
            for done, transcript in enumerate(ordered):
                self._ctx.progress(done, len(ordered), "transcripts")
                old_before = long_ago if done < len(ordered) - _NEVER_OLD else ""
                try:
                    self._intake.take(transcript, self._ctx.check_cancelled, old_before)
                except OSError as problem:
                    self.skip(transcript.path, problem)
            self._intake.flush()

    def skip(self, file: Path, problem: OSError) -> None:
        self._intake.tally.unreadable[file] = problem

    def unread(self) -> list[dict[str, str]]:
        """The files that are named like transcripts and could not be read as such, each with the cause."""
        unreadable = self._intake.tally.unreadable.items()
        return [{"where": str(file), "reason": why.strerror or str(why)} for file, why in unreadable]

    def take_project(self, root: Path) -> None:
        folders = ProjectFolders(root, checkouts(self._ctx.records))
        if self._ctx.settings.capture:
            self.take_transcripts(self._own_transcripts(folders))
        else:
            self._ctx.notice("No transcript was read, because `capture` is false.")
        with self._keeping_what_is_done():
            self._take_commits(root)
            adrs = _adrs(root)
            self.take_notes("ADRs", Listing(adrs), sorted({file.parent for file in adrs} - {root}))
            kept = _memory_folders(dict.fromkeys([*folders.worktrees[:1], str(root)]))
            files = [file for folder in kept for file in sorted(folder.rglob("*.md")) if not _only_links(file)]
            self.take_notes("auto-memory", Listing(files), kept)

    def result(self, format_name: str) -> Result:
        tally = self._intake.tally
        added = Counter(session=len(tally.added)) + self._added
        unread = self.unread()
        return {
            "format": format_name,
            "dry_run": self._dry_run,
            "imported": added.total(),
            "by_kind": dict(added),
            "synonyms": 0,
            "already_present": tally.unchanged + self._present,
            **self._replaced,
            "updated_sessions": len(tally.updated),
            "transcripts": dict(tally.clients),
            "note_files": dict(self._note_files),
            "bytes_read": tally.bytes_read,
            "skipped_lines": tally.skipped_lines.total(),
            "skipped_lines_by_file": dict((+tally.skipped_lines).most_common(_MOST_NAMED)),
            "skipped_count": len(unread) + len(self._skipped) + self._unlisted,
            "skipped": (unread + self._skipped)[:MOST_LISTED],
        }

    def _own_transcripts(self, folders: ProjectFolders) -> Iterator[Transcript]:
        """Another project's is opened once, for its working folder, and then remembered by a hash."""
        these = hashlib.sha256(ascii(sorted(folders.all)).encode()).hexdigest()[:12]
        may_capture = cache(self._may_capture)
        named = {position_name(transcript): transcript for transcript in find_transcripts()}
        positions = marks.among(self._ctx.records, named)
        for name, transcript in named.items():
            self._ctx.check_cancelled()
            position = positions.get(name, {})
            if "session" in position:
                yield transcript
            elif position.get("elsewhere") != these:
                try:
                    if position.get("elsewhere") == (fingerprint := transcript.fingerprint()):
                        continue
                    if folders.holds(cwd := transcript.source().cwd):
                        yield from [transcript] * may_capture(cwd)
                        continue
                    if not cwd and (any(reading := transcript.read()) or reading.skipped):
                        self.skip(transcript.path, OSError(_NO_FOLDER))
                    self._intake.note(name, {"elsewhere": these if cwd else fingerprint})
                except OSError as problem:
                    self.skip(transcript.path, problem)

    def _may_capture(self, cwd: str) -> bool:
        """A subfolder or another worktree may have turned capture off for the sessions that begin in it."""
        root = Path(Roots(self._ctx.caller.root).of(cwd))
        if not (allowed := tightened_by_project(self._ctx.settings, Path(cwd), root).capture):
            self._ctx.notice(f"The sessions in {cwd} were not read, because `capture` is false there.")
        return allowed

    def _take_commits(self, root: Path) -> None:
        ctx, head = self._ctx, checked_out(root)[1]
        hashes = unlearned(ctx, root, MOST_COMMITS, by_import=True)
        if len(hashes) == MOST_COMMITS:
            ctx.notice(f"Only the latest {MOST_COMMITS:,} commits are learned.")
        if self._dry_run:
            self._added["commit"] += len(hashes)
            return
        done = 0
        for read, added in learn_commits(ctx, root, hashes, by_import=True):
            self._added["commit"] += added
            ctx.progress(done := done + read, len(hashes), "commits")
        with ctx.change(continued=True) as change:
            marks.put(change, {head_mark(root): head, INITIALISED: 1})

    def take_notes(self, what: str, found: Listing, folders: list[Path]) -> None:
        ctx = self._ctx
        batch = read_files(ctx, found, folders)
        if not ctx.on_laptop:
            outcome = landing.land(ctx, batch, self._dry_run or not (found.files or folders), continued=True)
        else:
            outcome = from_laptop.send(ctx, batch, self._dry_run) if found.files or folders else Plan()
        ctx.note_redactions(batch.redacted)
        self._note_files += Counter({what: len(outcome.files)})
        self._added += outcome.added
        self._present += outcome.already_present
        self._replaced.update(outcome.counts())
        self._skipped += batch.skipped
        self._unlisted += batch.unlisted

    @contextmanager
    def _keeping_what_is_done(self) -> Iterator[None]:
        try:
            with sharing_the_interpreter():
                yield
        except ToolError as problem:
            if not (change_id := self._ctx.change_id):
                raise
            kept = f"What was learned until then is kept, as {change_id}. Run it again to go on."
            raise ToolError(problem.code, f"{problem.message} {kept}", change_id=change_id) from problem


def _last_written(transcript: Transcript) -> float:
    try:
        return transcript.path.stat().st_mtime
    except OSError:
        return 0


def _adrs(root: Path) -> list[Path]:
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    if not any(listed):  # outside git nothing says what to ignore, so only the usual depths are searched
        listed = [path.relative_to(root).as_posix() for depth in (1, 2, 3) for path in root.glob("*/" * depth + "*.md")]
    files = [root / name for name in sorted(set(listed)) if adr.PLACE.fullmatch(name) and not _NOT_OURS.search(name)]
    files = [file for file in files if not (adr.TEMPLATE.fullmatch(file.name) or adr.INDEX.fullmatch(file.name))]
    return [file for file in files if file.is_file() and file.resolve().is_relative_to(root)]


def _memory_folders(roots: Iterable[str]) -> list[Path]:
    folders = {folder for root in roots for client in all_clients() for folder in client.memory_folders(Path(root))}
    return sorted(filter(Path.is_dir, folders))


def _only_links(file: Path) -> bool:
    """An index of the other files would store each of them twice."""
    with suppress(OSError, UnicodeError):
        return all(_INDEX_LINE.fullmatch(line.strip()) for line in file.read_text(encoding="utf-8-sig").splitlines())
    return False
