"""Merges byte-range edits and writes files atomically."""
