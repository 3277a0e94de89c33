"""Resolves includes, and decides from their graph which files get a copy and under what name."""
