"""An independent model of a storm, as one would write it in SimPy. The benchmarks time it too."""

import random
from collections import Counter

import simpy


def simpy_storm(*, rate, workers, service, queue, duration, outage, timeout, attempts, delay, seed):
    """Times in seconds. Full jitter on a doubling delay. Returns counts by (name, second)."""
    env, chance, counts = simpy.Environment(), random.Random(seed), Counter()
    server = simpy.Resource(env, workers)

    def serve(request, deadline):
        yield request
        stall = outage[1] - env.now if outage[0] <= env.now < outage[1] else 0
        yield env.timeout(stall + chance.expovariate(1 / service))
        server.release(request)
        counts["wasted", int(env.now)] += env.now > deadline

    def call():
        counts["arrivals", int(env.now)] += 1
        for attempt in range(attempts):
            if attempt:
                yield env.timeout(chance.uniform(0, delay * 2 ** (attempt - 1)))
            counts["attempts", int(env.now)] += 1
            if len(server.queue) >= queue:
                counts["rejections", int(env.now)] += 1
                continue
            job = env.process(serve(server.request(), env.now + timeout))
            yield job | env.timeout(timeout)
            counts["successes" if job.processed else "timeouts", int(env.now)] += 1
            if job.processed:
                return

    def arrive():
        while True:
            yield env.timeout(chance.expovariate(rate))
            if env.now >= duration:
                return
            env.process(call())

    env.process(arrive())
    env.run()
    return counts
