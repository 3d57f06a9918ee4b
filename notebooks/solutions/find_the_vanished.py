import retrylab as rl


def never_charged(orders, ledger):
    return set(orders.order) - set(ledger.order)


rl.check("find_the_vanished", never_charged)
