import base64
import io
import tracemalloc

import numpy as np
import pyloudnorm
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.support.programs import need, run

ANALYZE, SPECTRUM, WAVEFORM = (
    "read_audio_analyze_file",
    "read_audio_frequency_analysis",
    "read_audio_waveform",
)


def sine(hz, seconds=1.0, rate=44100, level=0.5):
    return level * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate + 0.7)


def noise(*shape):
    return np.random.default_rng(1).normal(0, 0.1, shape)


@pytest.fixture
def save(project):
    def write(samples, rate=44100, name="clip.wav", subtype=None):
        soundfile.write(project / name, samples, rate, subtype)
        return name

    return write


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize("channels", [1, 2])
def test_loudness_agrees_with_pyloudnorm(crib, save, rate, channels):
    swell = noise(round(3.37 * rate)) * np.linspace(0, 1.5, round(3.37 * rate)) ** 3
    gated = np.r_[sine(200, 2, rate), np.zeros(rate), sine(3000, 2, rate, 0.01)]
    for mono in (swell, gated, sine(30, 2, rate), sine(1500, 0.47, rate), sine(15000, 1, rate)):
        samples = mono if channels == 1 else np.c_[mono, 0.4 * mono[::-1]]
        result = crib.call(ANALYZE, file_path=save(samples, rate, subtype="FLOAT"))
        assert result["loudness_lufs"] == pytest.approx(pyloudnorm.Meter(rate).integrated_loudness(samples), abs=0.1)


def test_the_standards_reference_tone_reads_minus_3_01(crib, save):
    assert crib.call(ANALYZE, file_path=save(sine(997, 3, 48000, 1), 48000, subtype="FLOAT"))["loudness_lufs"] == -3.01


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        *(("a.wav", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *[("a.flac", "PCM_24"), ("a.ogg", "VORBIS"), ("a.ogg", "OPUS"), ("a.mp3", None), ("a.aiff", None)],
    ],
)
def test_every_encoding_gives_the_same_figures(crib, save, name, subtype):
    result = crib.call(ANALYZE, file_path=save(sine(440, 2, 48000), 48000, name, subtype))
    assert (result["duration_s"], result["channels"], result["sample_rate"]) == (2, 1, 48000)
    assert result["amplitude"]["rms"] == pytest.approx(0.3536, abs=0.01)
    assert (result["clipping"], result["silences"], result.get("notices")) == (False, [], None)


def test_a_long_mp3_reads_the_same_in_blocks_as_whole(crib, save, project):
    name = save(noise(44100 * 8, 2), name="a.mp3")
    whole, _ = soundfile.read(project / name)
    assert crib.call(ANALYZE, file_path=name)["amplitude"]["rms"] == pytest.approx(whole.std(), abs=2e-6)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.aiff", "a.rf64", "a.w64", "a.au"])
@pytest.mark.parametrize("tool", [ANALYZE, SPECTRUM, WAVEFORM])
def test_a_cut_off_file_says_so(crib, save, project, name, tool):
    path = project / save(noise(44100 * 2), name=name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    result = crib.call(tool, file_path=name)
    assert result["truncated"] and 0.5 < result["duration_s"] < 1.5
    assert "cut off" in result["notices"][0]


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3"])
@pytest.mark.parametrize("length", [10, 30, 44])
def test_a_file_cut_in_its_header_is_refused(crib, save, project, name, length):
    path = project / save(noise(9000), name=name)
    path.write_bytes(path.read_bytes()[:length])
    assert "cut off" in crib.refusal(ANALYZE, file_path=name)["message"]


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "mp3"])
def test_a_file_written_to_a_pipe_is_not_called_cut_off(crib, save, project, kind):
    command = f'"{need("ffmpeg")}" -v error -i {save(noise(88200))} -f {kind} - > piped'
    run("sh", "-c", command, cwd=project, check=True)
    result = crib.call(ANALYZE, file_path="piped")
    assert "truncated" not in result and result["duration_s"] == pytest.approx(2, abs=0.06)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_audio_that_the_decoder_leaves_unread_is_reported(crib, save, project, name):
    parts = [(project / save(noise(44100 * seconds), name=name)).read_bytes() for seconds in (2, 5)]
    (project / name).write_bytes(b"".join(parts))
    result = crib.call(ANALYZE, file_path=name)
    assert result["truncated"] and "only the first 2.0" in result["notices"][0]


def test_silence_has_no_loudness_or_pitch(crib, save):
    name = save(np.zeros(44100))
    result = crib.call(ANALYZE, file_path=name)
    assert result["loudness_lufs"] is None and "silent" in result["notices"][0]
    assert result["silences"] == [{"start_s": 0, "end_s": 1, "duration_s": 1}]
    assert crib.call(SPECTRUM, file_path=name)["dominant_hz"] is None
    assert "#" not in crib.call(WAVEFORM, file_path=name)["waveform"]


@pytest.mark.parametrize("frames", [1, 2, 441])
@pytest.mark.parametrize("tool", [ANALYZE, SPECTRUM, WAVEFORM])
def test_tiny_clips_work(crib, save, frames, tool):
    assert crib.call(tool, file_path=save(sine(440)[:frames]))["duration_s"] == round(frames / 44100, 6)


@pytest.mark.parametrize("tool", [ANALYZE, SPECTRUM, WAVEFORM])
def test_wild_float_samples_are_survived(crib, save, tool):
    samples = np.r_[sine(440), np.nan, np.inf, 3e38]
    assert "NaN" in crib.call(tool, file_path=save(samples, subtype="FLOAT"))["notices"][0]


@pytest.mark.parametrize("rate", [22050, 44100])
def test_silences_are_placed_across_blocks(crib, save, rate):
    samples = np.r_[sine(440, 5.5, rate), np.zeros(7 * rate), sine(440, 1, rate), np.zeros(rate // 10)]
    silences = crib.call(ANALYZE, file_path=save(samples, rate))["silences"]
    assert silences == [{"start_s": 5.5, "end_s": 12.5, "duration_s": 7}]


def test_clipping_is_counted_across_blocks_and_a_clean_peak_is_not(crib, save):
    samples = np.zeros(300_000)
    samples[(1 << 18) - 2 : (1 << 18) + 3] = 1
    samples[100:102] = -1
    result = crib.call(ANALYZE, file_path=save(samples))
    assert (result["clipping"], result["clipped_samples"], result["first_clip_s"]) == (True, 5, 5.944)
    assert not crib.call(ANALYZE, file_path=save(sine(100, level=1)))["clipping"]


def test_base64_input(crib, save, project):
    encoded = base64.encodebytes((project / save(sine(440))).read_bytes()).decode()
    result = crib.call(ANALYZE, data_base64=f"data:audio/wav;base64,{encoded}", format="mp3")
    assert result["duration_s"] == 1 and result["notices"] == ["The content is wav, not mp3."]
    assert crib.refusal(ANALYZE, data_base64="né?")["error"] == "invalid_arguments"
    assert crib.refusal(ANALYZE, data_base64="aGVsbG8gd29ybGQ=")["error"] == "unsupported"
    assert crib.refusal(ANALYZE)["error"] == "invalid_arguments"


@given(st.floats(20, 20000), st.sampled_from([44100, 48000, 96000]), st.sampled_from([0.2, 0.8, 2]))
def test_pitch_is_within_a_hertz(crib, save, hz, rate, seconds):
    result = crib.call(SPECTRUM, file_path=save(sine(hz, seconds, rate) + 0.2, rate))
    assert result["dominant_hz"] == pytest.approx(hz, abs=1)
    assert result["note"]


def test_pitch_of_a_10_ms_clip_and_of_opposite_channels(crib, save):
    for samples in (sine(440, 0.01), np.c_[sine(440), -sine(440)]):
        result = crib.call(SPECTRUM, file_path=save(samples))
        assert result["dominant_hz"] == pytest.approx(440, abs=1) and result["note"] == "A4"


def test_bands_share_out_the_energy(crib, save):
    bands = crib.call(SPECTRUM, file_path=save(sine(110, 2, level=0.4) + sine(4000, 2, level=0.2)))["bands"]
    low, high = (next(band for band in bands if band["low_hz"] < hz < band["high_hz"]) for hz in (110, 4000))
    assert (len(bands), low["share"], high["share"]) == pytest.approx((10, 0.8, 0.2), abs=0.005)
    assert low["level_db"] == pytest.approx(10 * np.log10(0.08), abs=0.05)


def test_noise_has_no_note(crib, save):
    assert crib.call(SPECTRUM, file_path=save(noise(88200)))["note"] is None


def test_the_waveform_follows_the_signal(crib, save):
    name = save(np.r_[np.zeros(44100), sine(440)])
    answer = crib.reply(WAVEFORM, {"file_path": name, "width": 10, "height": 3})
    assert answer.body["waveform"].split("\n") == ["     #####", "-----#####", "     #####"]
    many = crib.reply(WAVEFORM, {"file_path": save(noise(2000, 16))})
    assert all(max(Image.open(io.BytesIO(reply.images[0])).size) <= 2000 for reply in (answer, many))


@pytest.mark.parametrize("tool", [ANALYZE, SPECTRUM, WAVEFORM])
@pytest.mark.slow
def test_a_long_file_is_never_held_whole(crib, project, tool):
    with soundfile.SoundFile(project / "long.wav", "w", 8000, 1) as sound:
        for _ in range(20):
            sound.write(sine(440, 60, 8000))
    tracemalloc.start()
    try:
        assert crib.call(tool, file_path="long.wav")["duration_s"] == 1200
        assert tracemalloc.get_traced_memory()[1] < 50e6  # whole, it would take 77 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "codec", "encoding"),
    [("a.m4a", "aac", "AAC"), ("a.m4a", "alac", "ALAC"), ("a.aac", "aac", "AAC"), ("a.webm", "libopus", "OPUS")],
)
def test_ffmpeg_reads_what_libsndfile_cannot(crib, save, project, name, codec, encoding):
    run(need("ffmpeg"), "-i", save(np.c_[sine(440, 2), sine(440, 2, level=0.1)]), "-c:a", codec, name, cwd=project)
    result = crib.call(ANALYZE, file_path=name)
    assert (result["format"], result["encoding"], result.get("notices")) == (name[2:], encoding, None)
    assert result["duration_s"] == pytest.approx(2, abs=0.05)
    assert [channel["rms"] for channel in result["per_channel"]] == pytest.approx([0.354, 0.071], rel=0.05)


def test_an_m4a_in_every_tool_cut_off_and_without_ffmpeg(crib, save, project, monkeypatch):
    run(need("ffmpeg"), "-i", save(sine(440, 3)), "-movflags", "+faststart", "a.m4a", cwd=project)
    assert crib.call(SPECTRUM, file_path="a.m4a")["note"] == "A4"
    assert crib.reply(WAVEFORM, {"file_path": "a.m4a"}).images
    whole = (project / "a.m4a").read_bytes()
    assert crib.call(ANALYZE, data_base64=base64.b64encode(whole[: len(whole) // 2]).decode())["truncated"]
    assert "cut off" in str(crib.refusal(ANALYZE, data_base64=base64.b64encode(whole[:60]).decode()))
    monkeypatch.setenv("PATH", str(project))
    assert crib.refusal(ANALYZE, file_path="a.m4a")["error"] == "missing_dependency"


@pytest.mark.parametrize("noise_db", [-52, -45, -38, -30])
@pytest.mark.parametrize("rumble", [1, 60])
def test_pauses_are_found_over_room_noise(crib, save, noise_db, rumble):
    phrase = sine(180, 3, level=0.4) * (0.15 + np.abs(sine(2, 3, level=0.85)))
    speech = np.r_[phrase, np.zeros(44100), phrase, np.zeros(44100), phrase]
    room = np.convolve(noise(len(speech)), np.ones(rumble), "same")
    name = save(np.r_[speech + room / room.std() * 10 ** (noise_db / 20), np.zeros(4410)])
    result = crib.call(ANALYZE, file_path=name)
    edges = [pause[edge] for pause in result["silences"] for edge in ("start_s", "end_s")]
    assert edges == pytest.approx([3, 4, 7, 8], abs=0.1)
    assert "background noise" in result["notices"][0]
    assert crib.call(ANALYZE, file_path=name, silence_db=-50)["silence_db"] == -50


def test_steady_noise_a_fade_and_a_softer_passage_are_no_silence(crib, save):
    fading = sine(440, 2) * np.geomspace(1, 0.01, 88200)
    for samples in (
        noise(132300) / 10,
        np.r_[fading, fading],
        np.r_[sine(440, 2), sum(sine(hz, 2, level=0.01) for hz in (262, 330, 392, 524))],
    ):
        result = crib.call(ANALYZE, file_path=save(samples))
        assert (result["silences"], result["silence_db"]) == ([], -50)
