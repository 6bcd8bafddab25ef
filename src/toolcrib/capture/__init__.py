"""Learns by watching: sessions from hooks and transcripts, and commits from git.

Events become a digest (digest.py), which is plain, redacted data, and needs no store. storing.py merges a digest into
its session's record. live.py and transcripts.py are the two ways in.
"""
