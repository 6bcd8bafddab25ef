"""Reads Word, Excel, PowerPoint and EPUB files as Markdown. Runs in a worker."""
