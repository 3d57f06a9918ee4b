import retrylab as rl


def key(event):
    return event.data["order"]


rl.check("replay_without_doubles", key)
