import retrylab as rl

# An empty set of retryable_codes works too.
payment = rl.RetrySettings(logical_timeout="5s", max_attempts=1)

rl.check("really_no_retry", payment)
