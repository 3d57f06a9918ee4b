"""Make a handler safe to repeat, and find out whether it is."""
