import retrylab as rl

failure = rl.reply("UNAVAILABLE", "50ms")
server = [failure, failure, rl.reply("OK", "50ms")]

rl.check("third_time_lucky", server)
