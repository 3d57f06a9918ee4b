package shop.checkout;

import com.google.api.gax.retrying.RetrySettings;
import com.google.api.gax.rpc.StatusCode.Code;
import java.time.Duration;

final class CheckoutClient {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  static void configure(ShopStubSettings.Builder stub) {
    // "Five seconds, and no retries."
    RetrySettings once = RetrySettings.newBuilder().setLogicalTimeoutDuration(PATIENCE).build();
    stub.paySettings().setRetrySettings(once).setRetryableCodes(Code.UNAVAILABLE);

    // "Back off, and keep trying."
    RetrySettings patient =
        RetrySettings.newBuilder()
            .setInitialRetryDelayDuration(Duration.ofMillis(100))
            .setRetryDelayMultiplier(2.0)
            .setMaxRetryDelayDuration(PATIENCE)
            .build();
    stub.getStockSettings()
        .setRetrySettings(patient)
        .setRetryableCodes(Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED);
  }
}
