import retrylab as rl

# Safe for a lookup. For a write, remember that the attempt that timed out may have succeeded.
lookup = rl.RetrySettings(
    retryable_codes={"UNAVAILABLE", "DEADLINE_EXCEEDED"},
    max_attempts=3,
    initial_rpc_timeout="500ms",
    max_rpc_timeout="500ms",
)

rl.check("the_unretried_hang", lookup)
