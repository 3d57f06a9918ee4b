import retrylab as rl

job = rl.RetrySettings(
    retryable_codes={"RESOURCE_EXHAUSTED", "UNAVAILABLE"},
    initial_retry_delay="1s",
    retry_delay_multiplier=3,
    max_retry_delay="30s",
    max_attempts=10,
)

rl.check("live_within_the_quota", job)
