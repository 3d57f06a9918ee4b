"""What a fleet of clients shares to hold back: a retry budget, and a circuit breaker."""

from typing import NamedTuple

from ..core.rule import OK, Rule
from .world import World


class Brakes(NamedTuple):
    tokens: int
    failures: int  # in a row
    open_until: int


def has_tripped(world: World, brakes: Brakes) -> bool:
    return 0 < world.breaker_failures <= brakes.failures


def is_spent(world: World, brakes: Brakes) -> bool:
    """gRPC allows no retry at or below half of the bucket."""
    return world.max_tokens > 0 and 2 * brakes.tokens <= world.max_tokens


def after_result(
    world: World, rule: Rule, brakes: Brakes, code: int, now: int, probe: int
) -> Brakes:
    tokens = brakes.tokens
    if code == OK:
        tokens = min(tokens + world.token_ratio, world.max_tokens)
    elif rule.retryable >> code & 1:
        tokens = max(tokens - 1000, 0)
    if has_tripped(world, brakes) and not probe:  # an open breaker listens only to its probe
        return Brakes(tokens, brakes.failures, brakes.open_until)
    return Brakes(tokens, 0 if code == OK else brakes.failures + 1, now + world.breaker_pause)
