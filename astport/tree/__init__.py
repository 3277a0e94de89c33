"""The typed outline of a file: its nodes, their types, and the parser for text that has no AST."""
