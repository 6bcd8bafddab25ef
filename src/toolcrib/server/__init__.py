"""The one way to a tool: the runtime, dispatch, the verifier, paging and replies."""
