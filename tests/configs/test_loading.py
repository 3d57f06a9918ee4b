import json
import os
from pathlib import Path

import grpc
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import retrylab as rl
from retrylab.configs.entry import ConfigError
from retrylab.practice.loopback import SERVICE, grpc_server
from tests.support import ROOT

EVENTS, SAMPLES = Path(__file__).parent / "events", ROOT / "data" / "samples"
MEANINGS = json.loads((EVENTS / "expected.json").read_text())
GOOGLE = os.environ.get("RETRYLAB_GOOGLE_CONFIGS")
needs_google = pytest.mark.skipif(not GOOGLE, reason="RETRYLAB_GOOGLE_CONFIGS is not set")
POLICY = {
    "maxAttempts": 4,
    "initialBackoff": "0.010s",
    "maxBackoff": "0.02s",
    "backoffMultiplier": 1.3,
    "retryableStatusCodes": ["UNAVAILABLE"],
}


def service(policy=(), **method):
    entry = {"name": [{"service": SERVICE}], "timeout": "60s", "retryPolicy": POLICY | dict(policy)}
    return json.dumps({"methodConfig": [entry | method]})


def only(text, **options):
    [value] = rl.load(text, **options).values()
    return value


@pytest.mark.parametrize("name", [name for name in MEANINGS if name != "_about"])
def test_event_configs_mean_what_they_should(name):
    review = rl.review(path := EVENTS / name if name[0].isdigit() else SAMPLES / name)
    for wanted in MEANINGS[name]:
        if "ack_deadline" in wanted.get("unresolved", {}):
            with pytest.raises(ConfigError, match=r"line 33: .* var\.slow_deadline"):
                rl.load(path)
            continue
        policy, backoff = review[wanted["name"]].policy, wanted["backoff"] or {}
        kind = f"gen{wanted['generation']}" if "generation" in wanted else "subscription"
        assert (policy.kind, policy.retry) == (kind, wanted["retry"])
        assert policy.deadline_ms == 1000 * wanted.get("ack_deadline", wanted.get("timeout"))
        assert policy.max_delivery_attempts == wanted.get("max_delivery_attempts")
        assert policy.push == (wanted.get("delivery") != "pull")
        if policy.retry:
            assert policy.window_ms == 1000 * wanted["window"]
            limits = [backoff.get(end) and 1000 * backoff[end] for end in ("min", "max")]
            assert [policy.min_backoff_ms, policy.max_backoff_ms] == limits
        [group] = [group for group in review.groups if wanted["name"] in group.names]
        assert bool(group.implied) == bool(wanted["implied"])


def test_lists_of_items_and_their_oddities():
    base = {"name": "projects/a/subscriptions/s", "topic": "t"}
    function = {"name": "projects/a/locations/l/functions/f", "serviceConfig": {}}
    items = [
        base | {"retryPolicy": {}, "topicMessageRetentionDuration": "600s"},
        base | {"name": "projects/b/subscriptions/s"},
        function | {"environment": "GEN_1", "eventTrigger": {"retryPolicy": "RETRY_POLICY_RETRY"}},
        function | {"name": "projects/a/locations/l/functions/http"},
    ]
    wanted = {
        "s #1": rl.EventPolicy.subscription(min_backoff="10s", push=False),
        "s #2": rl.EventPolicy.subscription(push=False),
        "f": rl.EventPolicy.gen1(retry=True),
    }
    assert rl.load(json.dumps(items)) == rl.load(yaml.safe_dump_all(items)) == wanted
    assert rl.load("[]") == rl.load("{}") == rl.load('{"methodConfig": []}') == {}


def test_terraform_follows_what_the_file_settles():
    text = """
    locals { wait = 20 }
    module "more" { source = "./more" }
    variable "deadline" { default = 30 }
    resource "google_pubsub_subscription" "a" {
      name                 = "${var.prefix}-a"
      ack_deadline_seconds = var.deadline
      retry_policy { minimum_backoff = "${local.wait}s" }
      push_config {
        push_endpoint = google_cloud_run_v2_service.a.uri
        attributes    = { x = var.anything }
      }
    }
    resource "google_pubsub_subscription" "b" {
      dynamic "retry_policy" { for_each = var.policies }
    }"""
    review = rl.review(text)
    assert review["a"].policy == rl.EventPolicy.subscription(min_backoff="20s", ack_deadline="30s")
    assert "ack_deadline_seconds 30, from the default of var.deadline" in review.groups[0].implied
    assert "not reviewed: module more" in repr(review)
    with pytest.raises(ConfigError, match="dynamic block"):
        review["b"]


def test_the_two_readings_of_a_service_config():
    text = service({"maxAttempts": 10, "backoffMultiplier": 1.25})
    java = rl.RetrySettings(
        logical_timeout="60s",
        initial_retry_delay="10ms",
        retry_delay_multiplier=1.3,
        max_retry_delay="20ms",
        retryable_codes="UNAVAILABLE",
    )
    assert rl.load(text) == {f"{SERVICE}/*": java}
    as_grpc = java.replace(max_attempts=5, retry_delay_multiplier=1.25, jitter="grpc")
    assert only(text, client="grpc") == as_grpc
    assert only(service(timeout=None)).total_timeout_ms == 5000


def test_for_java_the_last_duplicate_wins():
    name = [{"service": "s", "method": " M"}]
    text = json.dumps({"methodConfig": [{"name": name, "timeout": t} for t in ("1s", "2s")]})
    assert rl.load(text)["s/M"].total_timeout_ms == 2000


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (service(), rl.reply(14)),
        (service({"maxAttempts": 10}), rl.reply(14)),
        (service(), rl.reply("INTERNAL")),
        (service({"retryableStatusCodes": ["DEADLINE_EXCEEDED"]}, timeout="4s"), rl.hang()),
    ],
)
def test_the_grpc_reading_is_what_grpcio_does(text, answer):
    with grpc_server(answer, text) as server, pytest.raises(grpc.RpcError) as raised:
        server.stub.ListAssets(b"")
    trace = rl.timeline(only(text, client="grpc"), answer)
    assert (server.requests, rl.status_of(raised.value)) == (len(trace.attempts), trace.code)


@pytest.mark.parametrize(
    "policy",
    [{"maxAttempts": 1}, {"retryableStatusCodes": []}, {"retryableStatusCodes": ["unavailable"]}],
)
def test_what_grpcio_refuses_is_reported(policy):
    with grpc_server(rl.reply("OK"), service(policy)) as server, pytest.raises(grpc.RpcError):
        server.stub.ListAssets(b"")
    assert "grpcio" in rl.review(service(policy), client="grpc").findings[0].message


@needs_google
def test_all_of_googles_service_configs():
    paths = sorted(Path(GOOGLE, "service").iterdir())
    accepted = json.loads(Path(GOOGLE, "service_grpcio_verdicts.json").read_text())
    assert len(paths) == 467
    assert sum(len(rl.load(path)) for path in paths) == 8841 - 4  # four are named twice
    assert {p.name: not rl.review(p, client="grpc").count("error") for p in paths} == accepted
    [asset] = Path(GOOGLE, "service").glob("google__cloud__asset__v1__*")
    listing = rl.load(asset)["google.cloud.asset.v1.AssetService/ListAssets"]
    assert listing == rl.guide("sixty_seconds").settings


@needs_google
def test_all_of_googles_client_configs():
    loaded = {n: s for path in Path(GOOGLE, "client").iterdir() for n, s in rl.load(path).items()}
    assert (
        loaded["google.cloud.asset.v1.AssetService/ListAssets"]
        == rl.guide("sixty_seconds").settings
    )
    assert len({name.partition("/")[0] for name in loaded}) == 10


def test_a_client_config():
    params = {f"{name}_millis": 0 for name in ("initial_retry_delay", "max_retry_delay")}
    params |= {f"{name}_timeout_millis": 900 for name in ("initial_rpc", "max_rpc", "total")}
    params |= {"retry_delay_multiplier": 0.0, "rpc_timeout_multiplier": 1}
    method = {"retry_codes_name": "none", "retry_params_name": "p"}
    methods = {"A": method, "B": method | {"timeout_millis": 50}, "C": {"retry_codes_name": "x"}}
    interface = {"retry_codes": {"none": []}, "retry_params": {"p": params}, "methods": methods}
    review = rl.review(json.dumps({"interfaces": {"s": interface}}))
    assert [review[name].longest_ms for name in ("s/A", "s/B")] == [900, 50]
    assert review.findings[-1].message == "s.methods.C: retry_codes has no 'x'."


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.*")), ids=lambda path: path.name)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, path, encoding):
    def meaning(source):
        return [(group.names, group.facts) for group in rl.review(source).groups]

    for saved in (tmp_path / path.name, tmp_path / "output.txt"):
        saved.write_text(path.read_text(), encoding=encoding, newline="\r\n")
        if encoding == "utf-16" and path.suffix in (".java", ".tf"):
            with pytest.raises(ConfigError, match="UTF-8"):
                rl.review(saved)
        else:
            assert meaning(saved) == meaning(path) == meaning(path.read_text())


def test_other_spellings():
    snake = service({"retryableStatusCodes": ["Unavailable", 14], "maxAttempts": "4"})
    for camel in (*POLICY, "methodConfig", "retryPolicy"):
        snake = snake.replace(camel, "".join(f"_{c.lower()}" if c.isupper() else c for c in camel))
    assert rl.load(snake) == rl.load(service())


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
SUBSCRIPTION = "name: s\ntopic: t\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (service({"maxAtempts": 3}), r"methodConfig\[0\]: .*'maxAtempts'\. Is it maxAttempts"),
        (service(retryPolcy={}), "Is it retryPolicy"),
        (service(hedgingPolicy={}), "hedgingPolicy"),
        (service(timeout="500ms"), "Write seconds"),
        (service(timeout=60), "Write seconds"),
        (service({"retryableStatusCodes": ["UNAVALIABLE"]}), "Did you mean UNAVAILABLE"),
        ('{"methodConfg": []}', "Is it methodConfig"),
        ('{"methodConfig": [],\n}', "line [12], column"),
        ('{"methodConfig": [], "methodConfig": []}', "given twice"),
        (f"{SUBSCRIPTION}ackDeadlineSecond: 5", "Is it ackDeadlineSeconds"),
        (f"{SUBSCRIPTION}retryPolicy: {{minBackoff: 1s}}", "no field 'minBackoff'"),
        (f"{SUBSCRIPTION}topic: u", "given twice"),
        (f"{SUBSCRIPTION}\tx: [", "line 3"),
        (f"{SUBSCRIPTION}x: !!python/object/apply:os.getpid []", "line 3"),
        ('resource "google_pubsub_subscription" "a" {\n name = = 1 }', "line 2"),
        ("dear: diary\n", "not a format"),
        (" \n", "empty"),
        ("[" * 100_000, "nested too deeply"),
        ("a: " + "[" * 100_000, "nested too deeply|nesting depth"),
        ("RetrySettings.of(" + "(" * 5000 + "1" + ")" * 5001, "nested too deeply"),
        (BOMB, "aliases expanded"),
        ("[" + " " * 2_000_000 + "]", "over the limit"),
    ],
    ids=lambda value: value[-25:].strip(),
)
def test_what_cannot_be_settled_is_named(text, message):
    with pytest.raises(ConfigError, match=message):
        rl.load(text)


def test_a_missing_file_is_not_taken_for_text():
    with pytest.raises(FileNotFoundError):
        rl.load("no such config.yaml")


@given(st.sampled_from(sorted(SAMPLES.glob("*.*"))), st.data())
def test_a_damaged_file_gets_a_review_or_a_message(path, data):
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    scraps = [b"", b"null", b"[]", b"{}", b"-1", b'"', b"1e999", b"\xff", b"true", b"\n", b"9" * 30]
    damaged = content[:start] + data.draw(st.sampled_from(scraps))
    damaged += content[start + data.draw(st.integers(0, 20)) :]
    try:
        text = repr(rl.review(damaged))
    except ConfigError as error:
        text = str(error)
    assert "the file" in text
