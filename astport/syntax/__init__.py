"""What is known of a file's text: its tokens, its directives, and the typed facts that parses add."""

from astport.syntax.directives import Branch, Directive, Include, Macro
from astport.syntax.source import Source
from astport.syntax.tokens import is_identifier, is_string

__all__ = ["Branch", "Directive", "Include", "Macro", "Source", "is_identifier", "is_string"]
