"""For each exercise, plausible slips: edits to its solution, and the hint that each should get."""

SLIPS = {
    "room_for_a_third": [
        ("5101ms", "5100ms", "needs some time"),
        ("5101ms", "6s", "shorter total"),
    ],
    "third_time_lucky": [
        ("UNAVAILABLE", "NOT_FOUND", "Only UNAVAILABLE"),
        ("[failure, failure, ", "[failure, ", "Two failures"),
    ],
    "answer_in_two_seconds": [
        ("750ms", "1500ms", "early enough"),
        ("750ms", "250ms", "Attempt 1 fails"),
        ('"2s"', '"3s"', "bounds it"),
    ],
    "should_retry": [
        ("made <", "made <=", "counts the first"),
        ('code != "OK" and ', "", "success"),
    ],
    "the_unretried_hang": [('"UNAVAILABLE", "DEADLINE_EXCEEDED"', "*rl.Code", "cannot heal")],
    "attempts_needed": [("return attempts", "return attempts - 1", "not retries")],
    "write_delays": [
        ("int(delay * multiplier)", "delay * multiplier", "whole ms"),
        ("min(int(delay * multiplier), cap)", "int(delay * multiplier)", "pass the cap"),
    ],
    "the_retry_that_never_came": [("max_attempts=5", "max_attempts=4", "five attempts")],
    "outlast_the_outage": [('"10s"', '"60s"', "holds waits down"), ("=8", "=80", "multiplier")],
    "write_next_timeout": [(", cap, total - ", ", total - ", "guide's own slip")],
    "really_no_retry": [
        ("max_attempts=1", "max_attempts=2", "send the payment 2 times"),
        ("max_attempts=1", 'retryable_codes="ABORTED"', "quick ABORTED"),
    ],
    "the_sixty_second_hang": [('"10s"', '"5s"', "can take 8 s"), ('"10s"', '"30s"', "whole RPC")],
    "write_full_jitter": [
        ("randint(1, delay)", "randint(1, delay) + delay", "not added on top"),
        ("randint(1, delay)", "randrange(delay)", "from 1 to 4"),
    ],
    "always_four_attempts": [("total_timeout=0", 'total_timeout="8s"', "only bound")],
    "fail_earliest": [('"100ms"', '"200ms"', "really waited"), ('"100ms"', '"1ms"', "must skip")],
    "count_deliveries": [
        ("now < window", "now <= window", "exactly when"),
        ("min(2 * wait, longest)", "2 * wait", "only up to"),
    ],
    "the_swallowed_error": [("raise\n", "return 500\n", "work is done")],
    "survive_the_weekend": [
        ("gen1", "gen2", "window"),
        ("True", "True, legacy=True", "invocations"),
    ],
    "sort_the_errors": [("ValueError", "Exception", "good order is lost")],
    "write_the_age_guard": [
        ("hours=1", "seconds=10", "limit one hour"),
        ("return\n", "raise ConnectionError\n", "return, not raise"),
    ],
    "choose_the_age_limit": [
        ("35min", "10s", "after the outage"),
        ("35min", "2h", "Lower the limit"),
    ],
    "answer_the_push": [("200", "422", "means try again"), ("503", "200", "Answer 5xx")],
    "tune_the_subscription": [('"60s"', '"30s"', "45 s job"), ("=13", "=8", "inside the outage")],
    "replay_without_doubles": [('"order"', '"amount"', "same key")],
    "count_the_points_once": [
        ("with db.transaction():", "if True:", "kept or lost together"),
        ('SELECT 1 FROM seen WHERE id = ?", event.id', 'SELECT 1 FROM seen"', "no faults"),
    ],
    "two_charges_two_keys": [
        ("{event.id}-shipping", "{event.id}-goods", "other parameters"),
        (', key=f"{event.id}-shipping"', "", "same in every delivery"),
    ],
    "make_it_repeatable": [("WHERE NOT EXISTS", "WHERE 1 OR NOT EXISTS", "same rows")],
    "pass_the_timeout": [
        ("rl.current_attempt().timeout", "1.7", "overruns its total"),
        ("(ConnectionError, TimeoutError)", "Exception", "is a bug"),
    ],
    "write_a_classifier": [(' if hasattr(error, "http") else None', "", "sees every error")],
    "override_one_method": [
        ('"UNAVAILABLE", "DEADLINE_EXCEEDED", ', "", "replace the old"),
        ("max_attempts=1", 'retryable_codes="UNAVAILABLE"', "pay twice"),
    ],
    "spread_the_herd": [('"full"', '"none"', "in step"), ('"2s"', '"100ms"', "attempts")],
    "live_within_the_quota": [
        ("max_attempts=10", "max_attempts=3", "fail"),
        ('"RESOURCE_EXHAUSTED", ', "", "Which code"),
    ],
    "write_the_budget": [
        ("> max_tokens / 2", ">= max_tokens / 2", "at or below half"),
        ("min(tokens + ratio, max_tokens)", "tokens + ratio", "cannot overflow"),
    ],
    "survive_the_outage": [
        ("max_attempts=5", "max_attempts=1", "switching retries off"),
        ("queue_limit=30", "queue_limit=200", "never recovers"),
    ],
    "attempts_at_the_bottom": [("math.prod", "sum", "multiply")],
    "size_the_queue": [
        ("/ 2", "* 2", "never recovers"),
        ("int(workers * timeout / service_time / 2)", "0", "turns away"),
    ],
    "repair_the_java": [
        (".setTotalTimeoutDuration(Duration.ofSeconds(20))", "", "never does"),
        ("ofSeconds(20)", "ofSeconds(2)", "10 s"),
    ],
    "repair_the_subscription": [
        ("Attempts: 15", "Attempts: 5", "30 minutes"),
        ("Seconds: 60", "Seconds: 20", "deadline"),
    ],
    "break_the_build": [('"3s"', '"30s"', "still passes"), ('"3s"', '"3 seconds"', "valid")],
    "find_the_doubles": [
        ("ledger.order.duplicated()", "ledger.duplicated()", "compare only the order")
    ],
    "find_the_vanished": [
        ("set(orders.order) - set(ledger.order)", "set(ledger.order) - set(orders.order)", "no row")
    ],
    "save_the_shop": [
        ("max_attempts=4", "max_attempts=1", "FAIL  99.9%"),
        ('"3s"', '"1s"', "FAIL  Checkout"),
        (", key=event.id", "", "FAIL  Nobody"),
        ("attempts=12", "attempts=5", "FAIL  Every good"),
        (", max_delivery_attempts=12", "", "FAIL  Both broken"),
    ],
}
