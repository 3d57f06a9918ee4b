import retrylab as rl


def next_timeout(previous, multiplier, cap, total, start):
    return min(int(previous * multiplier), cap, total - start)


rl.check("write_next_timeout", next_timeout)
