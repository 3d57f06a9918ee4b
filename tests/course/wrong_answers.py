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
    "answer_in_two_seconds": [("750ms", "1500ms", "early enough"), ('"2s"', '"3s"', "bounds it")],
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
    "really_no_retry": [("max_attempts=1", "max_attempts=2", "sends the payment 2 times")],
    "the_sixty_second_hang": [('"10s"', '"5s"', "can take 8 s"), ('"10s"', '"30s"', "whole RPC")],
    "write_full_jitter": [
        ("randint(1, delay)", "randint(1, delay) + delay", "not added on top"),
        ("randint(1, delay)", "randrange(delay)", "from 1 to 4"),
    ],
    "always_four_attempts": [("total_timeout=0", 'total_timeout="8s"', "only bound")],
    "fail_earliest": [('"100ms"', '"200ms"', "really waited"), ('"100ms"', '"1ms"', "must skip")],
}
