import retrylab as rl

# The waits are 0.5, 1, 2, 4, 8, 10 and 10 s: 35.5 s in all.
patient = rl.RetrySettings(
    initial_retry_delay="500ms",
    retry_delay_multiplier=2,
    max_retry_delay="10s",
    max_attempts=8,
    jitter="none",
)

rl.check("outlast_the_outage", patient)
