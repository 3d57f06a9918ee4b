"""The one virtual clock, on which unmodified code sleeps without waiting."""
