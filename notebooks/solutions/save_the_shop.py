import retrylab as rl


def charge_order(payments, event):
    payments.charge(event.data["order"], event.data["amount"], key=event.id)


plan = dict(
    # Outwait the full queue, so that no work is wasted. A short queue and longer waits work too.
    client=rl.RetrySettings(
        initial_retry_delay="100ms",
        retry_delay_multiplier=2,
        max_retry_delay="1s",
        initial_rpc_timeout="3s",
        max_rpc_timeout="3s",
        total_timeout="10s",
        max_attempts=4,
    ),
    # Twelve deliveries span an hour: longer than the outage, and well inside the key's life.
    subscription=rl.EventPolicy.subscription(
        min_backoff="10s", max_backoff="600s", ack_deadline="60s", max_delivery_attempts=12
    ),
    handler=charge_order,
)

rl.check("save_the_shop", plan)
