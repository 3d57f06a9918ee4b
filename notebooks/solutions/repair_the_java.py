import retrylab as rl

stock = """
RetrySettings.newBuilder()
    .setInitialRetryDelayDuration(Duration.ofMillis(100))
    .setRetryDelayMultiplier(2.0)
    .setMaxRetryDelayDuration(Duration.ofSeconds(5))
    .setInitialRpcTimeoutDuration(Duration.ofSeconds(1))
    .setMaxRpcTimeoutDuration(Duration.ofSeconds(1))
    .setTotalTimeoutDuration(Duration.ofSeconds(20))
    .build();
"""

rl.check("repair_the_java", stock)
