import pytest
from hypothesis import given

import retrylab as rl
from retrylab.configs.entry import ConfigError
from tests.support import any_settings

GENERATED = """
public class LibraryStubSettings extends StubSettings<LibraryStubSettings> {
  public UnaryCallSettings<A, B> getBookSettings() { return getBookSettings; }

  public static class Builder {
    private static final ImmutableMap<String, ImmutableSet<StatusCode.Code>> CODES;
    static {
      ImmutableMap.Builder<String, ImmutableSet<StatusCode.Code>> map = ImmutableMap.builder();
      map.put("none", ImmutableSet.copyOf(Lists.<StatusCode.Code>newArrayList()));
      map.put("some", ImmutableSet.copyOf(Lists.<StatusCode.Code>newArrayList(
          StatusCode.Code.ABORTED, /* and */ StatusCode.Code.UNAVAILABLE)));
      CODES = map.build();
    }
    private static final ImmutableMap<String, RetrySettings> PARAMS;
    static {
      ImmutableMap.Builder<String, RetrySettings> map = ImmutableMap.builder();
      RetrySettings settings = null;
      settings = RetrySettings.newBuilder()
          .setTotalTimeoutDuration(Duration.ofMillis(60000L)).build();
      map.put("slow", settings);
      settings = RetrySettings.newBuilder().setTotalTimeout(Duration.ofMillis(5000L)).build();
      map.put("quick", settings);
      PARAMS = map.build();
    }
    private static Builder initDefaults(Builder builder) {
      builder.getBookSettings()
          .setRetryableCodes(CODES.get("some")).setRetrySettings(PARAMS.get("quick"));
      builder.exportSettings()
          .setRetryableCodes(CODES.get("none")).setRetrySettings(PARAMS.get("slow"));
      builder.exportOperationSettings()
          .setInitialCallSettings(UnaryCallSettings.<A, B>newUnaryCallSettingsBuilder()
              .setRetryableCodes(CODES.get("none")).setRetrySettings(PARAMS.get("slow")).build())
          .setPollingAlgorithm(OperationTimedPollAlgorithm.create(
              RetrySettings.newBuilder().setInitialRpcTimeoutDuration(Duration.ZERO).build()));
      return builder;
    }
  }
}"""


ATTACH = "s.aSettings().setRetrySettings(RetrySettings.newBuilder().build())"


def total_of(expression, before=""):
    [settings] = rl.load(
        f"{before}\nRetrySettings.newBuilder().setTotalTimeout({expression})"
    ).values()
    return settings.total_timeout_ms


def test_a_generated_stub_settings_class():
    assert rl.load(GENERATED) == {
        "Library/GetBook": rl.RetrySettings(total_timeout="5s", retryable_codes=[10, 14]),
        "Library/Export": rl.RetrySettings(total_timeout="60s", retryable_codes=[]),
    }


@pytest.mark.parametrize(
    ("expression", "ms"),
    [
        ("Duration.ofMillis(1_500L)", 1500),
        ("org.threeten.bp.Duration.ofSeconds(2)", 2000),
        ("Duration.ofSeconds(1, 500_000_000)", 1500),
        ("Duration.ofMinutes(2 * (3 + 2))", 600_000),
        ("Duration.ofHours(1).plusSeconds(1)", 3_601_000),
        ("Duration.ofDays(1).multipliedBy(2)", 172_800_000),
        ("Duration.ofNanos(3_000_000)", 3),
        ("Duration.of(5, ChronoUnit.SECONDS)", 5000),
        ('Duration.parse("PT1M0.5S")', 60_500),
        ("Duration.ZERO", 0),
        ("Duration.ofMillis(TimeUnit.MINUTES.toMillis(2))", 120_000),
        ("/* not ofSeconds(9) */ Duration.ofSeconds(1) // .setMaxAttempts(3)\n", 1000),
    ],
)
def test_durations(expression, ms):
    assert total_of(expression) == ms


def test_variables_constants_and_builders():
    text = """class A {
      void f(Stub stub) {
        RetrySettings.Builder b = RetrySettings.newBuilder();
        b.setLogicalTimeout(Duration.ofSeconds(LIMIT));
        RetrySettings base = b.setJittered(false).build();
        RetrySettings more = base.toBuilder().setTotalTimeout(Duration.ofSeconds(9)).build();
        stub.paySettings().setSimpleTimeoutNoRetriesDuration(Duration.ofSeconds(2));
      }
      static final int LIMIT = 3;
    }"""
    base = rl.RetrySettings(logical_timeout="3s", jitter="none")
    assert rl.load(text) == {
        "base": base,
        "more": base.replace(total_timeout="9s"),
        "Pay": rl.RetrySettings(logical_timeout="2s", max_attempts=1, retryable_codes=[]),
    }


@pytest.mark.parametrize(
    ("expression", "before", "message"),
    [
        ("limit", "", r"total_timeout is limit \(line 2\)"),
        ("Duration.ofSeconds(config.limit())", "", r"Duration\.ofSeconds\(config\.limit\(\)\)"),
        ("t", "Duration t = Duration.ZERO; if (prod) { t = Duration.ofDays(1); }", "not settle"),
        ("Duration.ofMillis(n)", "int n = 1; n *= 5;", "not settle"),
        ("prod ? Duration.ZERO : Duration.ofDays(1)", "", "not settle"),
        ("Duration.ofNanos(5)", "", "whole number of milliseconds"),
        ("Duration.ZERO).setMaxAttemps(3", "", r"no setMaxAttemps \(line 2\)"),
        ("Duration.ZERO).setInitialRetryDelay(Duration.ofSeconds(1)", "", "is below"),
        ("Duration.ZERO))", "", "line 2: this is not valid Java"),
    ],
)
def test_nothing_is_guessed(expression, before, message):
    with pytest.raises(ConfigError, match=message):
        total_of(expression, before)


@pytest.mark.parametrize(
    "text",
    [
        "var b = RetrySettings.newBuilder();\nif (prod) { b.setMaxAttempts(3); }",
        "RetrySettings mine = theirs.toBuilder().setMaxAttempts(3).build(); RetrySettings.x();",
        "s.aSettings().setRetrySettings(s.aSettings().getRetrySettings().toBuilder().build());",
        "stub.aSettings().setRetryableCodes(Code.ABORTED);",
        "var b = RetrySettings.newBuilder(); if (prod) { b.setMaxAttempts(3); }",
        "var b = RetrySettings.newBuilder(); option.ifPresent(b::setMaxAttempts);",
        "var b = RetrySettings.newBuilder(); option.ifPresent(n -> b.setMaxAttempts(1));",
        f"{ATTACH}; s.aSettings().getRetryableCodes().add(Code.ABORTED);",
        f"var c = EnumSet.of(Code.ABORTED); c.remove(Code.ABORTED); {ATTACH}.setRetryableCodes(c);",
        "s.aSettings().setRetrySettings(RetrySettings.newBuilder().build()).setRetryableCodes(x);",
        "class A { int n = 1; Object s = RetrySettings.newBuilder().setMaxAttempts(n).build(); }",
    ],
)
def test_settings_that_depend_on_something_else_are_refused(text):
    with pytest.raises(ConfigError, match="this file does not"):
        rl.load(text)


@pytest.mark.parametrize(
    "text",
    [
        "var c = new HashSet<>(); c.add(Code.ABORTED);"
        "s.aSettings().setRetrySettings(r).setRetryableCodes(c);",
        "context.withRetrySettings(r).withRetryableCodes(Set.of(Code.ABORTED));",
        "s.applyToAllUnaryMethods(m -> { m.setRetrySettings(r).setRetryableCodes(ABORTED); });",
    ],
)
def test_other_ways_to_attach_settings_and_codes(text):
    loaded = rl.load(f"var r = RetrySettings.newBuilder().setMaxAttempts(2).build(); {text}")
    assert list(loaded.values()) == [rl.RetrySettings(max_attempts=2, retryable_codes="ABORTED")]


def test_two_clients_with_the_same_method_stay_apart():
    assert list(rl.load(f"{ATTACH}; other{ATTACH};")) == ["A #1", "A #2"]


@given(any_settings())
def test_what_is_written_reads_back(settings):
    written = rl.write_as(settings, "java", "pkg.Service/GetBook")
    jitter = "none" if settings.jitter == "none" else "full"
    assert rl.load(written.text) == {"GetBook": settings.replace(jitter=jitter)}
    assert bool(written.left_out) == (settings.jitter in ("equal", "grpc", "decorrelated"))
