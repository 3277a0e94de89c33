"""What is known of a file's text: its tokens, its directives, and the typed facts that parses add."""

from astport.text.directives import Branch, Directive, Include, Macro
from astport.text.source import Source
from astport.text.tokens import is_identifier, is_string

__all__ = ["Branch", "Directive", "Include", "Macro", "Source", "is_identifier", "is_string"]
