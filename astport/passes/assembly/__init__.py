"""Inline PTX: reads an asm statement, parses its template, and turns it into C++. It does no I/O."""
