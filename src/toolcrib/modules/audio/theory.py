"""Naming the chord that some notes make, and the keys that hold them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Annotated

from pychord import QualityManager

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.audio.notes import Note, interval_name, nearest_note, parse_notes, spell

_MAX_NOTES = 64
# Scale degrees 1 to 7 of a major scale, as fifths above the tonic.
_MAJOR = (0, 2, 4, -1, 1, 3, 5)
_SCALES = {"major": _MAJOR, "minor": (0, 2, -3, -1, 1, -4, -2), "harmonic minor": (0, 2, -3, -1, 1, -4, 5)}
_INVERSIONS = (
    "root position",
    *(f"{n} inversion" for n in ("first", "second", "third", "fourth", "fifth", "sixth")),
)


@dataclass(frozen=True)
class _Shape:
    suffix: str
    description: str
    rank: int
    tones: tuple[int, ...]  # as fifths above the root, in the order in which they are stacked
    omitted: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Chord:
    root: int
    shape: _Shape

    @property
    def name(self) -> str:
        return spell(self.root) + self.shape.suffix

    @property
    def tones(self) -> list[int]:
        return [self.root + tone for tone in self.shape.tones if tone not in self.shape.omitted]

    def inversion(self, bass: Note) -> int:
        return [(self.root + tone) % 12 for tone in self.shape.tones].index(bass.fifths % 12)

    def symbol(self, bass: Note) -> str:
        return f"{self.name}/{bass.name}" if self.inversion(bass) else self.name


@cache
def _shapes() -> list[_Shape]:
    shapes = []
    groups = load_data("audio", "chords.toml")["groups"]
    for rank, group in enumerate(groups):
        for suffix, description in group.items():
            degrees = QualityManager().get_quality(suffix).intervals
            tones = {d: _MAJOR[(int(d.lstrip("b#")) - 1) % 7] + 7 * (d.count("#") - d.count("b")) for d in degrees}
            stacked = tuple(tones.values())
            shapes.append(_Shape(suffix, description, rank, stacked))
            if not {"7", "b7"} & set(tones) or "sus" in suffix:
                continue
            # Players leave the fifth out of a seventh chord, and inner extensions out of a taller one.
            optional = [degree for degree in degrees[:-1] if degree in ("5", "9", "11")]
            for count in range(1, len(optional) + 1):
                for left_out in combinations(optional, count):
                    partial = f"{description}, without the {' and '.join(f'{d}th' for d in left_out)}"
                    omitted = tuple(tones[degree] for degree in left_out)
                    shapes.append(_Shape(suffix, partial, len(groups) + count, stacked, omitted))
    return shapes


def _matches(notes: list[Note], spelled: bool) -> list[_Chord]:
    """Every chord with exactly these pitch classes, the likeliest reading first."""
    sounding = {note.fifths % 12 for note in notes}
    written = {note.fifths for note in notes}
    roots = {note.pitch_class: note.fifths for note in reversed(notes)}.values()
    chords = [_Chord(root, shape) for root in roots for shape in _shapes()]
    chords = [chord for chord in chords if {tone % 12 for tone in chord.tones} == sounding]
    if not spelled:
        chords = [_plainest_spelling(chord) for chord in chords]
    return sorted(
        chords,
        key=lambda chord: (
            spelled and set(chord.tones) != written,
            chord.shape.rank,
            chord.inversion(notes[0]) > 0,
        ),
    )


def _plainest_spelling(chord: _Chord) -> _Chord:
    # D (2) is the middle of the natural notes on the line of fifths.
    spellings = (_Chord(chord.root + shift, chord.shape) for shift in (0, -12))
    return min(spellings, key=lambda other: sum(abs(tone - 2) for tone in other.tones))


def _keys(notes: list[Note], home: int) -> list[str]:
    """Keys whose scale holds every note: by spelling where some do, else by sound."""

    def holding(same: Callable[[int], int]) -> list[tuple[int, str]]:
        wanted = {same(note.fifths) for note in notes}
        return [
            (tonic, mode)
            for mode, scale in _SCALES.items()
            for tonic in (range(-7, 8) if mode == "major" else range(-4, 11))
            if wanted <= {same(tonic + degree) for degree in scale}
        ]

    def remoteness(key: tuple[int, str]) -> tuple[bool, bool, bool, int]:
        tonic, mode = key
        root_as = (home - tonic) % 12  # 0 is the tonic, and 1 the dominant
        return root_as != 0, mode == "harmonic minor", root_as != 1, abs(tonic - (0 if mode == "major" else 3))

    keys = holding(lambda fifths: fifths) or holding(lambda fifths: fifths % 12)
    return [
        f"{spell(tonic)} {mode}"
        for tonic, mode in sorted(keys, key=remoteness)
        if mode != "harmonic minor" or (tonic, "minor") not in keys
    ]


def _describe(chords: list[_Chord], bass: Note) -> Result:
    if not chords:
        return {"chord": None, "inversion": None, "bass": bass.name}
    best = chords[0]
    return {
        "chord": best.name,
        "symbol": best.symbol(bass),
        "root": spell(best.root),
        "quality": best.shape.description,
        "bass": bass.name,
        "inversion": best.inversion(bass),
        "inversion_name": _INVERSIONS[best.inversion(bass)],
        "alternatives": [chord.symbol(bass) for chord in chords[1:5]],
    }


@tool()
def read_audio_music_theory(
    ctx: ReadContext,
    notes: Annotated[
        list[str] | None,
        Arg("Note names, such as F#, A, C#5; without octaves, bass first", max_length=_MAX_NOTES),
    ] = None,
    frequencies: Annotated[list[float] | None, Arg("Pitches in Hz, in place of notes", max_length=_MAX_NOTES)] = None,
) -> Result:
    """Name the chord that some notes or frequencies make, with its inversion, intervals and possible keys."""
    if bool(notes) == bool(frequencies):
        raise ToolError("invalid_arguments", "Give exactly one of notes and frequencies.")
    if not all(8 <= hz <= 30_000 for hz in frequencies or ()):
        raise ToolError("invalid_arguments", "Each frequency must be between 8 and 30,000 Hz.")
    heard = [nearest_note(hz) for hz in sorted(frequencies or ())]
    played = [note for note, _ in heard] or sorted(parse_notes(notes or []), key=lambda note: note.midi)
    if not 1 <= len(played) <= _MAX_NOTES:
        raise ToolError("invalid_arguments", f"Give 1 to {_MAX_NOTES} notes.")

    chords = _matches(played, spelled=not heard)
    if not chords:
        ctx.notice("These notes make no chord in the chord list.")
    elif heard:
        spelling = {tone % 12: tone for tone in chords[0].tones}
        played = [Note(spelling[note.fifths % 12], note.midi) for note in played]
    elif set(chords[0].tones) != {note.fifths for note in played}:
        ctx.notice(f"Matched by sound: {chords[0].name} is spelled {' '.join(map(spell, chords[0].tones))}.")

    bass = played[0]
    listed = [{"note": str(note), "midi": note.midi, "hz": round(note.hz, 2)} for note in played]
    for entry, (_, cents) in zip(listed, heard, strict=False):
        entry["cents"] = cents
    return _describe(chords, bass) | {
        "notes": listed,
        "intervals": [
            {
                "from": str(bass),
                "to": str(note),
                "semitones": note.midi - bass.midi,
                "name": interval_name(bass, note),
            }
            for note in played[1:]
        ],
        "keys": _keys(played, chords[0].root if chords else bass.fifths),
    }
