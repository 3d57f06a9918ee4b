import retrylab as rl

devices = rl.RetrySettings(
    initial_retry_delay="2s",
    retry_delay_multiplier=2,
    max_retry_delay="4s",
    max_attempts=10,
    jitter="full",
)

rl.check("spread_the_herd", devices)
