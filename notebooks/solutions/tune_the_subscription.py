import retrylab as rl

tuned = rl.EventPolicy.subscription(
    ack_deadline="60s",
    min_backoff="10s",
    max_backoff="600s",
    max_delivery_attempts=13,
)

rl.check("tune_the_subscription", tuned)
