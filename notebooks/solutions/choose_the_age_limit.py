import retrylab as rl

# Deliveries come at 10.5, 20.5 and 30.5 minutes, so the event must live to see that one.
max_age = "35min"

rl.check("choose_the_age_limit", max_age)
