"""Read a real retry configuration, say what it will do, and help to improve it."""
