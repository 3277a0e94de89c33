"""Conditions, includes and pasted names. The preprocessor is text, so these passes read tokens."""
