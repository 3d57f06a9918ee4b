import retrylab as rl


def delays(initial, multiplier, cap, n):
    # Carrying the delay along keeps it small. multiplier ** n would overflow in a long loop.
    result, delay = [], initial
    for _ in range(n):
        result.append(delay)
        delay = min(int(delay * multiplier), cap)
    return result


rl.check("write_delays", delays)
