"""Other libraries' models, each set up as its own manual advises. They are named `rival:NAME`."""
