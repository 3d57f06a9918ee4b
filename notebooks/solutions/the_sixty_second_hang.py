import retrylab as rl

# Two hangs now cost about 20 s of the 60.
fixed = rl.guide("sixty_seconds").settings.replace(
    initial_rpc_timeout="10s",
    max_rpc_timeout="10s",
)

rl.check("the_sixty_second_hang", fixed)
