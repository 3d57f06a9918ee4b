import retrylab as rl

# The waits must add up to 500 ms for attempt 3 to be dropped. The second is never waited,
# so make it the longest that jitter allows, and the first as short as that permits.
waits = ["100ms", "400ms"]

rl.check("fail_earliest", waits)
