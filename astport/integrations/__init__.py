"""Puts astport in the place of other tools."""
