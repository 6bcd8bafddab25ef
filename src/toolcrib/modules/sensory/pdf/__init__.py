"""Reads PDFs. Runs in a worker."""
