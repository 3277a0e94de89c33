"""Scans and parses a project's files, with a cache and a pool of workers, into a frozen index."""
