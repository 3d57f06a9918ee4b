import retrylab as rl

# Keep the RPC timeouts, or a hang would never end. A total too long to be reached works too.
counted = rl.guide("total_5s").settings.replace(max_attempts=4, total_timeout=0)

rl.check("always_four_attempts", counted)
