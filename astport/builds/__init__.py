"""Writes what builds a port, from the plan's needs."""
