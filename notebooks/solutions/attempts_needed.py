import retrylab as rl


def attempts_needed(failure_rate, target):
    attempts = 1
    while 1 - failure_rate**attempts < target:
        attempts += 1
    return attempts


rl.check("attempts_needed", attempts_needed)
