import retrylab as rl

copied = rl.RetrySettings(
    initial_retry_delay="100ms",
    retry_delay_multiplier=2,
    max_retry_delay="500ms",
    max_attempts=5,  # total_timeout="5s" works too
)

rl.check("the_retry_that_never_came", copied)
