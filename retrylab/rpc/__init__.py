"""One client and its calls: timelines, sampling, bounds and the retry decorator."""
