"""A call of each tool that keeps no record, with the files and the loopback site that they read."""

import json
import math
import os
import struct
import wave
from contextlib import contextmanager
from unittest.mock import patch

from PIL import Image, ImageDraw, ImageFont

from tests.release.scenario import FAILURE
from tests.support.site import Site

PROSE = "Justice is fairness. Virtue is a habit that reason guides. So justice needs reason, because habits drift."
CODE = "import os\n\n\ndef run(name):\n    if name:\n        os.system('ls ' + name)\n    return eval(name)\n"
PAGE = f"""<html><head><title>Shop</title></head><body><article><h1>Shop</h1><p>{PROSE * 6}</p><a href="/next">Next</a>
<table><tr><th>Item</th></tr><tr><td>Tea</td></tr></table><button>Buy</button></article></body></html>"""
FEED = """<rss version="2.0"><channel><title>News</title><item><title>Open</title><link>https://example.com/1</link>
<description>We are open</description><pubDate>Mon, 05 Jan 2026 10:00:00 GMT</pubDate></item></channel></rss>"""
PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>endobj
4 0 obj<</Length 39>>stream
BT /F 10 Tf 50 700 Td (Tea is ready) Tj ET
endstream endobj
"""
GRAPH = {"prompt": "Who retries?"}
SERVICE = {"name": "web", "image": "nginx:1.27", "ports": ["8080:80"]}

# By the outside program that they need.
CALLS = {
    "": {
        "read_art_design_concept": {"requirements": "A calm landing page for a tea shop"},
        "read_art_generate_svg": {"description": "bar chart: tea 3, coffee 5"},
        "read_art_extract_palette": {"file_path": "sign.png"},
        "read_art_generate_theme": {"description": "dark ocean"},
        "read_audio_analyze_file": {"file_path": "tone.wav"},
        "read_audio_convert_guide": {"source_format": "wav", "target_format": "mp3"},
        "read_audio_frequency_analysis": {"file_path": "tone.wav"},
        "read_audio_speech_analysis": {"transcript": f"Um, {PROSE}", "duration_seconds": 10},
        "read_audio_music_theory": {"notes": ["C4", "E4", "G4"]},
        "read_audio_generate_tone": {"frequency": 440, "duration_seconds": 0.1},
        "read_audio_waveform": {"file_path": "tone.wav"},
        "read_coder_review": {"code": CODE, "language": "python"},
        "read_coder_analyze_code": {"code": CODE, "language": "python"},
        "read_coder_architecture": {"project_type": "web-api"},
        "read_coder_convert": {"from": "json", "to": "yaml", "code": '{"a": 1}'},
        "read_coder_debug": {"error": FAILURE},
        "read_coder_explain": {"code": CODE, "language": "python"},
        "read_coder_generate_framework": {"project_type": "cli", "language": "python"},
        "read_devops_compose_generator": {"services": [SERVICE]},
        "read_devops_container_debug": {"error_log": "Bind for 0.0.0.0:80 failed: port is already allocated"},
        "read_devops_dockerfile_analyze": {"dockerfile": "FROM python\nRUN apt-get install curl\nCOPY . .\n"},
        "read_devops_mergerfs_setup": {"source_paths": ["/mnt/a", "/mnt/b"], "mount_point": "/mnt/pool"},
        "read_devops_network_troubleshoot": {"symptom": "connection refused"},
        "read_devops_permissions_analyze": {"container_user": "1000:1000", "host_user": "1001:1001"},
        "read_devops_samba_config": {"share_name": "media", "path": "/srv/media", "users": ["ada"]},
        "read_gamedev_design_analyze": {"concept": "A cat jumps between roofs", "genre": "platformer"},
        "read_gamedev_compare_engines": {"project_type": "2d platformer"},
        "read_gamedev_level_design": {"genre": "roguelike", "level_type": "dungeon", "seed": 1},
        "read_gamedev_mechanics_guide": {"genre": "platformer"},
        "read_gamedev_monetization": {"platform": "pc", "genre": "platformer"},
        "read_gamedev_optimization": {"engine": "godot", "issue": "too many draw calls"},
        "read_gamedev_scaffold_project": {"engine": "pygame", "genre": "platformer"},
        "read_graph_query": GRAPH,
        "read_graph_workspaces": {},
        "read_graph_health": {},
        "read_graph_metadata": {},
        "read_graph_indexing_status": {},
        "query_knowledge_graph": GRAPH,
        "list_workspaces": {},
        "verify_server_health": {},
        "get_graph_metadata": {},
        "check_indexing_status": {},
        "read_lit_analyze_text": {"text": PROSE},
        "read_lit_extract_concepts": {"text": PROSE},
        "read_lit_generate_study_guide": {"content": PROSE},
        "read_lit_analyze_philosophy": {"text": PROSE},
        "memory_add": {"content": "Tea is sold by the gram"},
        "memory_search": {"query": "tea"},
        "memory_state": {},
        "memory_forget": {"query": "Tea is sold by the gram"},
        "read_sensory_api_request": {"url": "@SITE@/health"},
        "mutate_sensory_api_request": {"url": "@SITE@/health", "method": "POST"},
        "read_sensory_extract_article": {"url": "@SITE@/"},
        "read_sensory_fetch_rss": {"feed_url": "@SITE@/feed"},
        "read_sensory_extract_pdf": {"file_path": "menu.pdf"},
        "read_sensory_scrape": {"url": "@SITE@/"},
        "read_sensory_extract_html": {"html_content": PAGE},
        "read_sensory_search": {"query": "tea", "num_results": 1},
        "read_sensory_read_file": {"file_path": "fleet.toml"},
    },
    "tesseract": {"read_sensory_extract_image": {"file_path": "sign.png"}},
    "chromium": {
        "read_sensory_browse": {"url": "@SITE@/"},
        "read_sensory_screenshot": {"url": "@SITE@/"},
        "mutate_sensory_interact": {"url": "@SITE@/", "actions": [{"type": "click", "selector": "button"}]},
    },
}


def _lay_files(project):
    sign = Image.new("RGB", (300, 60), "white")
    ImageDraw.Draw(sign).text((10, 15), "Tea is ready", "navy", ImageFont.load_default(24))
    sign.save(project / "sign.png")
    with wave.open(str(project / "tone.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("<8000h", *(round(9000 * math.sin(n * 0.3456)) for n in range(8000))))
    offsets = "".join(f"{PDF.index(b'%d 0 obj' % n):010} 00000 n \n" for n in range(1, 5))
    index = f"xref\n1 4\n{offsets}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(PDF)}\n%%EOF\n"
    (project / "menu.pdf").write_bytes(PDF + index.encode())


@contextmanager
def toolbox(project, serve):
    """Yields `call(tool, arguments)` on a server that `serve(*flags)` starts."""
    _lay_files(project)
    with Site() as site:
        site.page("/", PAGE)
        site.page("/feed", FEED, "application/rss+xml")
        site.page("/search", {"results": [{"title": "Tea", "url": "https://example.com/", "content": "Green"}]})
        site.page("/query", {"response": "The worker", "references": [{"reference_id": "1", "file_path": "a.md"}]})
        site.page("/health", {"status": "healthy", "pipeline_busy": False, "configuration": {}})
        site.page("/documents/status_counts", {"status_counts": {"all": 3}})
        registry = project / "fleet.toml"
        registry.write_text(f'schema_version = "2"\n[[vaults]]\nid = "docs"\nendpoint = "{site.url}"\n', "utf-8")
        variables = {name: "" for name in os.environ if name.lower().endswith("_proxy")} | {
            "AGENTIC_MEMORY_REGISTRY_PATH": str(registry),
            "AGENTIC_MEMORY_ALLOW_PRIVATE_ENDPOINTS": "1",
            "TOOLCRIB_SEARXNG_URL": site.url,
            "TOOLCRIB_BROWSER": "chromium",
        }
        flags = ("--permissive", "--compat", "lme", "--compat", "agentic-memory", "--allow-host", site.host)
        with patch.dict(os.environ, variables), serve(*flags) as server:

            def call(tool, arguments):
                answer = server.reply(tool, json.loads(json.dumps(arguments).replace("@SITE@", site.url)))
                assert not answer.is_error, (tool, answer.text)
                return answer.body if answer.text.startswith(("{", "[")) else answer.text

            yield call
