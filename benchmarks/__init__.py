"""Speed as ratios to fairly written peers, in one run: python -m benchmarks [NAME ...]"""
