import retrylab as rl


def may_retry(results, max_tokens, ratio):
    tokens = max_tokens
    for result in results:
        tokens = min(tokens + ratio, max_tokens) if result == "S" else max(tokens - 1, 0)
    return tokens > max_tokens / 2


rl.check("write_the_budget", may_retry)
