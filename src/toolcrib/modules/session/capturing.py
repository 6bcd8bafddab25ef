"""The hooks' way into capture."""

from toolcrib.capture.live import capture

__all__ = ["capture"]
