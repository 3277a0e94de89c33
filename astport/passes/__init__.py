"""The passes, in a folder for each topic, and the engine that runs them."""
