"""Token vectors for each language, and their mapping into one space."""
