"""The one way to a tool: the runtime, dispatch and replies. A person's commands that are no tools are here too."""
