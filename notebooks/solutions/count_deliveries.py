import retrylab as rl


def deliveries(window, shortest, longest):
    count, now, wait = 0, 0, shortest
    while now < window:
        count += 1
        now, wait = now + wait, min(2 * wait, longest)
    return count


rl.check("count_deliveries", deliveries)
