import retrylab as rl


def queue_limit(workers, service_time, timeout):
    # What the workers get through in half of a timeout. The other half is for the job itself.
    return int(workers * timeout / service_time / 2)


rl.check("size_the_queue", queue_limit)
