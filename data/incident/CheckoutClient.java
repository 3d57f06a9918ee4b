// Synthetic: the web shop's settings for calls to the checkout service.
RetrySettings checkout =
    RetrySettings.newBuilder()
        .setInitialRetryDelayDuration(Duration.ofMillis(100))
        .setRetryDelayMultiplier(2.0)
        .setMaxRetryDelayDuration(Duration.ofSeconds(1))
        .setInitialRpcTimeoutDuration(Duration.ofSeconds(1))
        .setMaxRpcTimeoutDuration(Duration.ofSeconds(1))
        .setMaxAttempts(4)
        .build();
