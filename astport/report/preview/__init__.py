"""What `translate` would write, shown before it does. Each format is a module here."""
