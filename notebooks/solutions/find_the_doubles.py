import retrylab as rl


def charged_twice(ledger):
    return set(ledger.order[ledger.order.duplicated()])


rl.check("find_the_doubles", charged_twice)
