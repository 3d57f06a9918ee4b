import retrylab as rl

# A hang costs 750 ms and the wait 200 ms. That leaves 1,050 ms for the second attempt.
quick = rl.guide("total_5s").settings.replace(
    initial_rpc_timeout="750ms",
    total_timeout="2s",
)

rl.check("answer_in_two_seconds", quick)
