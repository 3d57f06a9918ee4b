import retrylab as rl

# Attempt 3 starts at 5,100 ms and needs at least 1 ms to run in.
roomier = rl.guide("total_5s").settings.replace(total_timeout="5101ms")

rl.check("room_for_a_third", roomier)
