"""One client and its calls: timelines, sampling and bounds."""
