import retrylab as rl

# The short queue ends the storm. It refuses quickly, so the waits must outlast the blip.
plan = dict(
    settings=rl.RetrySettings(
        initial_rpc_timeout="1s",
        max_rpc_timeout="1s",
        initial_retry_delay="500ms",
        retry_delay_multiplier=2,
        max_retry_delay="10s",
        max_attempts=5,
    ),
    queue_limit=30,
)

rl.check("survive_the_outage", plan)
