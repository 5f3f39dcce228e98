"""Dictionary-preserving BPE, and corpora of token ids."""
