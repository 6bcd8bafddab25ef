"""Finds an ONNX model's files: in a folder, or by name in the Hugging Face cache."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL

# The ranking's weights were fitted on this revision, and a later upload must not change anyone's results.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_FINGERPRINT = "00d50a899afacd2e"

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path
    first_token: bool  # whether the model was trained to put a text's vector in its first token

    def fingerprint(self) -> str:
        """A digest of all that decides a text's vector."""
        total = hashlib.sha256(bytes([self.first_token]))
        for path in (self.weights, self.tokenizer):
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        return total.hexdigest()[:16]


def on_disk(name: str) -> ModelFiles | None:
    """None when the model has yet to be downloaded."""
    folder = Path(name).expanduser()
    if _HUB_NAME.fullmatch(name) and not folder.is_dir():
        with suppress(OSError):
            return _files_in(_cached_folder(name))
        return None
    if files := _files_in(folder):
        return files
    raise ToolError(
        "invalid_arguments",
        f"The embedder '{name}' is neither `none`, a model name such as owner/model, nor a folder that holds "
        f"{_TOKENIZER} and model.onnx. Correct TOOLCRIB_EMBEDDER.",
    )


def download(name: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetched(file: str) -> bool:
        with suppress(RemoteEntryNotFoundError):
            return bool(hf_hub_download(name, file, revision=DEFAULT_REVISION if name == DEFAULT_MODEL else None))
        return False

    try:
        with suppress(OSError):
            fetched(_POOLING)
        complete = fetched(_TOKENIZER) and any(map(fetched, _WEIGHTS))
    except Exception as problem:  # the library passes on the errors of whichever transport it used
        raise ToolError(
            "upstream_error",
            f"Can't download the model {name} from Hugging Face ({type(problem).__name__}). "
            "Check its name and the network, then run `toolcrib embed`.",
        ) from problem
    if not complete:
        raise ToolError("unsupported", f"The model {name} has no ONNX weights, or no {_TOKENIZER}. Choose another.")


def _cached_folder(name: str) -> Path:
    # The cache's documented layout, since the library's own look-up takes longer to import than the model to load.
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    if name == DEFAULT_MODEL:
        return repository / "snapshots" / DEFAULT_REVISION
    return repository / "snapshots" / (repository / "refs" / "main").read_text(encoding="utf-8").strip()


def _files_in(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if not weights or not (folder / _TOKENIZER).is_file():
        return None
    first_token = False
    with suppress(OSError, ValueError, AttributeError):
        first_token = bool(json.loads((folder / _POOLING).read_bytes()).get("pooling_mode_cls_token"))
    return ModelFiles(weights, folder / _TOKENIZER, first_token)
