"""Calls of the runtime, the driver and the libraries."""
