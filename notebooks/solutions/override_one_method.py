import retrylab as rl

shop = rl.ServiceSettings({"*": rl.guide("total_5s").settings})
shop = shop.override(
    "Search", retryable_codes=["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"]
)
shop = shop.override("Pay", max_attempts=1)

rl.check("override_one_method", shop)
