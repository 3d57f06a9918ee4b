import retrylab as rl


def full_jitter(delay, random):
    return random.randint(1, delay) if delay else 0


rl.check("write_full_jitter", full_jitter)
