"""An ONNX model in this process."""

import os
import re
import threading
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.recall.arrays import Array, unit
from toolcrib.recall.embedders import allocator, model_files
from toolcrib.recall.embedders.base import Embedder, Embedding, Model
from toolcrib.recall.languages import prose_words
from toolcrib.recall.words import word_terms

# The key of the pinned files, wherever they lie. Existing stores hold their vectors under it.
_DEFAULT = Model(f"{DEFAULT_MODEL}#384", 384, 0.0)
_NO_RUNTIME = (
    "onnxruntime is not installed; it has no wheel for some systems. "
    "An endpoint in TOOLCRIB_EMBED_URL can stand in for it: see docs/platforms.md."
)
_MOST_TOKENS = 256
_TOKENS_THAT_LEAVE_A_TRACE = 160  # in the allocator; few passages are this long, but a query may be
_MOST_CHARS = 4000
_SAMPLED_CHARS = 300
_OTHER_SCRIPT = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1eff\uff00-\uff5e]")
_WORD = re.compile(r"\w+(?:'\w{1,2}\b)?")


class LocalEmbedder(Embedder):
    batch_size = 1
    local = True

    def __init__(self, name: str, offline: bool) -> None:
        self.name = name
        self._offline = offline
        self._loading = threading.Lock()
        self._model: Model | None = None
        self._download_problem: ToolError | None = None
        self._load_problem = None if find_spec("onnxruntime") else ToolError("missing_dependency", _NO_RUNTIME)

    def fetch(self) -> None:
        if self._load_problem and self._load_problem.code == "missing_dependency":
            raise self._load_problem.with_traceback(None)
        if self._model or model_files.on_disk(self.name):
            return
        if self._offline:
            raise self._absent()
        try:
            model_files.download(self.name)
        except ToolError as problem:
            self._download_problem = problem
            raise

    def model(self) -> Model:
        with self._loading:
            if self._load_problem:
                raise self._load_problem.with_traceback(None)
            if not self._model:
                files = model_files.on_disk(self.name)
                if not files:
                    raise self._absent()
                self._model = self._loaded(files)
                allocator.trim()
                self.is_loaded = True
            return self._model

    def _absent(self) -> ToolError:
        if self._offline:
            return ToolError(
                "permission_denied", f"The model {self.name} is not on disk, and --offline forbids a download."
            )
        return self._download_problem or ToolError(
            "not_found",
            f"The model {self.name} is not downloaded yet. A running server or `toolcrib embed` fetches it.",
        )

    def _loaded(self, files: model_files.ModelFiles) -> Model:
        # ONNX Runtime reports usage to its makers unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        hashing = ThreadPoolExecutor(1)  # on another core, while the model loads
        fingerprint = hashing.submit(files.fingerprint)
        hashing.shutdown(wait=False)
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they would keep the peak for good
            options.log_severity_level = 4
            self._session = onnxruntime.InferenceSession(str(files.weights), options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self._first_token = files.first_token
            if fingerprint.result() == model_files.DEFAULT_FINGERPRINT:
                return _DEFAULT._replace(tokens_per_word=self._tokens_per_word)
            return self._probed()._replace(key=f"{self.name}#{fingerprint.result()}")
        except Exception as problem:  # neither library has a base class for its errors
            self._load_problem = ToolError(
                "upstream_error",
                f"Can't load the model in {files.tokenizer.parent}: {str(problem)[:200]} "
                "If its files are damaged, delete them and restart.",
            )
            raise self._load_problem from problem

    def _tokens_per_word(self, text: str) -> float:
        found = prose_words(text[:_SAMPLED_CHARS])
        return len(self._tokenizer.encode(" ".join(found), add_special_tokens=False)) / len(found) if found else 1.0

    def readable(self, query: str) -> str:
        # The default model spells other scripts out letter by letter, and then finds any two such texts alike.
        if query.isascii() or self.model().key != _DEFAULT.key:
            return query
        latin, others = _OTHER_SCRIPT.subn(" ", query)
        if others > sum(map(str.isalpha, latin)):
            raise ToolError("unsupported", "The default model reads only Latin script: see docs/recall.md for others.")
        return latin

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        # One at a time: in a quantised model a text's vector depends on the rest of its batch.
        return [self._embedded(text[:_MOST_CHARS].replace("’", "'")) for text in texts]

    def _embedded(self, text: str) -> Embedding:
        text = text.encode("utf-8", "replace").decode()
        encoding = self._tokenizer.encode(text)
        given = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        try:
            output = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[0][0]
        except Exception as problem:
            raise ToolError("upstream_error", f"The model {self.name} failed: {str(problem)[:200]}") from problem
        if len(encoding) > _TOKENS_THAT_LEAVE_A_TRACE:
            allocator.trim()
        output = np.nan_to_num(output) if not np.isfinite(output.sum()) else output
        if output.ndim == 1:  # pooled already
            return Embedding(unit(output))
        if self._first_token:
            return Embedding(unit(output[0]))
        return Embedding(unit(output.mean(axis=0)), *_words(text, encoding.offsets, output))


def _words(text: str, offsets: Sequence[tuple[int, int]], tokens: Array) -> tuple[list[str], Array]:
    """The words that carry meaning, each with the sum of its tokens' vectors."""
    ends = [end for _, end in offsets]
    while ends and not ends[-1]:  # the closing special token
        ends.pop()
    words: list[str] = []
    shares = np.zeros((len(ends), len(tokens)), np.float32)
    for found in _WORD.finditer(text):
        first, last = bisect_right(ends, found.start()), bisect_right(ends, found.end())
        if first < last and word_terms(found[0]):
            shares[len(words), first:last] = 1
            words.append(found[0])
    return words, unit(shares[: len(words)] @ tokens)
