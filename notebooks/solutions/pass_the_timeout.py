import retrylab as rl


@rl.retry(rl.guide("total_4s").settings, on=(ConnectionError, TimeoutError))
def price(get):
    return get(timeout=rl.current_attempt().timeout)


rl.check("pass_the_timeout", price)
