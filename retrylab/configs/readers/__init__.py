"""One reader for each format. Nothing is guessed, and nothing is executed."""
