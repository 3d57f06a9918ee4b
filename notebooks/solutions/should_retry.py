import retrylab as rl


def should_retry(code, retryable_codes, attempts_made, max_attempts):
    return code != "OK" and code in retryable_codes and attempts_made < max_attempts


rl.check("should_retry", should_retry)
