"""Merges hand edits, writes a plan's outputs and keeps their record."""
