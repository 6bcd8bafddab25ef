from functools import cache

from tests.support.programs import missing, not_quick
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.recall.embedders import model_files


@cache
def fetch_default_model():
    not_quick("the embedding model")
    if not model_files.on_disk(DEFAULT_MODEL):
        try:
            model_files.download(DEFAULT_MODEL)
        except ToolError as problem:
            missing(f"The embedding model ({problem.message})")
    return model_files.on_disk(DEFAULT_MODEL)
