import retrylab as rl

policy = rl.EventPolicy.gen1(retry=True)

rl.check("survive_the_weekend", policy)
