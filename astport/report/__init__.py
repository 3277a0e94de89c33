"""Views of a plan: for the terminal, for programs and as web pages. Each returns text and prints nothing."""
