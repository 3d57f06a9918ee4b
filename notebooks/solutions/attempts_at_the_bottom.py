import math

import retrylab as rl


def at_the_bottom(max_attempts_by_layer):
    return math.prod(max_attempts_by_layer)


rl.check("attempts_at_the_bottom", at_the_bottom)
