"""Peak memory and CPU time of a server that analyses an hour of audio, against the same server when idle.

    python benchmarks/audio.py [FILE]

Without FILE, it writes an hour of 44.1 kHz stereo FLAC to a temporary folder.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import soundfile
from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.stdio import StdioServer

TOOLS = ("read_audio_analyze_file", "read_audio_frequency_analysis", "read_audio_waveform")


def write_an_hour(path: Path) -> Path:
    rate, random = 44_100, np.random.default_rng(0)
    tone = 0.2 * np.sin(2 * np.pi * 440 * np.arange(10 * rate) / rate)
    ten_seconds = np.column_stack([tone, tone])  # without noise, an hour fits the file limit
    with soundfile.SoundFile(path, "w", rate, 2, "PCM_16") as sound:
        for _ in range(360):
            sound.write(ten_seconds * random.uniform(0.1, 1))
    return path


def measure(tool: str, path: Path, home: str) -> str:
    env = {"TOOLCRIB_HOME": home, "TOOLCRIB_EMBEDDER": "none"}
    with StdioServer(["--mode", "auto"], path.parent, env) as server, ThreadPoolExecutor(1) as pool:
        server.tools()
        process = psutil.Process(server.process.pid)
        idle = peak = process.memory_info().rss
        cpu_before = sum(process.cpu_times()[:2])
        call = pool.submit(server.call, tool, file_path=str(path))
        while not call.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        cpu = sum(process.cpu_times()[:2]) - cpu_before
        call.result()  # raises if the tool failed
    return f"| `{tool}` | {(peak - idle) / 1e6:.0f} MB above {idle / 1e6:.0f} MB | {cpu:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    given = parser.parse_args().file
    with tempfile.TemporaryDirectory() as scratch:
        path = given.resolve() if given else write_an_hour(Path(scratch, "hour.flac"))
        print("| Tool | Peak memory above the idle server | CPU time |\n| --- | --- | --- |")
        for tool in TOOLS:
            print(measure(tool, path, str(Path(scratch, "home"))), flush=True)


if __name__ == "__main__":
    isolate()
    main()
