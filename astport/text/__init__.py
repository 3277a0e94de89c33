"""A file as text: its tokens, its directives and its macros."""

from astport.text.directives import Branch, Directive, Include, Macro
from astport.text.source import Source
from astport.text.tokens import is_identifier, is_string

__all__ = ["Branch", "Directive", "Include", "Macro", "Source", "is_identifier", "is_string"]
