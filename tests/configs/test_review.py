import json
import shlex

import nbformat
import pytest
from hypothesis import given

import retrylab as rl
from retrylab.cli import main
from retrylab.core.rule import retries_off
from tests.configs.test_loading import SAMPLES, service
from tests.support import FIVE_SECONDS, LESSONS, any_settings, python

P = rl.EventPolicy
SOUND = P.subscription(min_backoff="10s", max_delivery_attempts=10)


def rules(source, severity="warning", **options):
    return [f.rule for f in rl.review(source, **options).findings if f.severity == severity]


@pytest.mark.parametrize(
    ("source", "warnings"),
    [
        (FIVE_SECONDS, []),
        (rl.RetrySettings(max_attempts=1, total_timeout="5s"), []),
        (SOUND, []),
        (P.gen2(retry=True), []),
        (SAMPLES / "service_config.json", []),
        (rl.guide("backoff").settings, ["retries-off", "hang-never-ends"]),
        (service({"retryableStatusCodes": []}), ["retries-off"]),
        (FIVE_SECONDS.replace(initial_rpc_timeout=0), ["hang-never-ends"]),
        (rl.guide("sixty_seconds").settings, ["hang-not-retried"]),
        (FIVE_SECONDS.replace(max_attempts=1), ["no-effect"]),
        (FIVE_SECONDS.replace(initial_retry_delay="5s", max_retry_delay="9s"), ["no-effect"]),
        (FIVE_SECONDS.replace(initial_retry_delay=0), ["no-effect", "tight-loop"]),
        (FIVE_SECONDS.replace(retryable_codes=[4, 5, 14]), ["permanent-error"]),
        (FIVE_SECONDS.replace(jitter="none"), ["no-jitter"]),
        (P.gen1(), ["events-lost"]),
        (P.gen1(retry=True, legacy=True), ["poison-cost"]),
        (P.subscription(), ["immediate-redelivery", "no-dead-letter"]),
        (SOUND.replace(dead_letter_permitted=False), ["no-dead-letter"]),
        (SOUND.replace(retention="10min"), ["expires-first"]),
        (SOUND.replace(min_backoff="1s", max_delivery_attempts=5), ["dead-letters-early"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_warnings_each_with_a_fix_a_lesson_and_evidence_that_draws(source, warnings):
    assert rules(source) == warnings
    for finding in rl.review(source).findings:
        assert finding.fix
        assert any(path.name.startswith(finding.lesson) for path in LESSONS)
        assert rl.chart(finding.evidence.run()).rows["spans"]


@pytest.mark.parametrize(("took", "fix"), [("45s", "above 45 s"), ("900s", "No deadline is long")])
def test_a_handler_slower_than_its_deadline(took, fix):
    finding = rl.review(SOUND, handler_time=took).findings[-1]
    assert (finding.rule, fix in finding.fix) == ("slow-handler", True)
    assert finding.evidence.run().duplicates == 9


def test_the_count_is_ignored_by_one_client_and_capped_by_the_other():
    text = service({"maxAttempts": 8, "initialBackoff": "0.25s", "maxBackoff": "2s"})
    assert rules(text, "note") == ["hang-not-retried", "max-attempts-ignored"]
    assert rules(text, client="grpc") == ["max-attempts-capped"]


def test_methods_are_grouped_a_note_is_said_once_and_a_fault_hides_nothing():
    methods = [json.loads(service(timeout=t))["methodConfig"][0] for t in ("1s", "1s", "2s", "x")]
    for method, name in zip(methods, "ABCD", strict=True):
        method["name"] = [{"service": "s", "method": name}]
    review = rl.review(json.dumps({"methodConfig": methods}))
    assert [group.names for group in review.groups] == [["s/A", "s/B"], ["s/C"], ["s/D"]]
    assert [f.rule for f in review.findings].count("hang-not-retried") == 1
    assert review.count("error") == 1


def test_the_figures():
    facts = rl.review(FIVE_SECONDS)["your policy"]
    assert (facts.fewest_attempts, facts.most_attempts, facts.longest_ms) == (2, 455, 5000)
    sampled = rl.sample(FIVE_SECONDS, rl.reply(14, "10ms"), seed=1)
    assert facts.amplification == pytest.approx(sampled.mean_attempts.value, abs=1)


@given(any_settings())
def test_any_settings_can_be_reviewed_and_written_as_a_service_config(settings):
    assert "Understood" in repr(rl.review(settings))
    written = rl.write_as(settings, "service_config", "s/M")
    back = rl.load(written.text, client="grpc")["s/M"]
    if not retries_off(settings.rule):
        changed = back.initial_rpc_timeout_ms != settings.initial_rpc_timeout_ms
        assert changed == any("RPC timeouts" in gap for gap in written.left_out)
    assert retries_off(back.rule) == retries_off(settings.rule)
    assert back.total_timeout_ms == settings.total_timeout_ms


def test_a_name_stays_one_word_in_a_shell_command():
    words = shlex.split(rl.write_as(SOUND, "gcloud", "a; rm -r $HOME").text.replace("\\\n", ""))
    assert words[4:] == [
        "a; rm -r $HOME",
        "--ack-deadline=10",
        "--message-retention-duration=604800s",
        "--min-retry-delay=10s",
        "--max-retry-delay=600s",
        "--dead-letter-topic=TOPIC",
        "--max-delivery-attempts=10",
    ]


def test_a_suggestion_meets_its_goals_on_yet_another_seed():
    settings = rl.suggest(outage="30s", within="60s", load=12).settings
    calls = rl.sample(settings, rl.reply(14, "10ms"), seed=99)
    assert (calls.elapsed_ms > 30_000).mean() >= 0.99
    assert calls.mean_attempts.value <= 12
    assert rl.bounds(settings, rl.hang()).longest_ms <= 60_000
    assert rules(settings) == []


def test_the_goals_that_conflict_are_named():
    assert rl.suggest(outage="30s", within="5s", load=20).conflict == ("outage", "within")
    assert rl.suggest(outage="30s", within="1h", load=1).conflict == ("outage", "load")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["service_config.json"], 0),
        (["service_config.json", "--client", "grpc"], 1),
        (["function.yaml"], 1),
        (["function.yaml", "--allow", "events-lost"], 0),
        (["subscriptions.tf"], 2),
        (["missing.json", "service_config.json"], 2),
    ],
)
def test_the_command(arguments, status, capsys, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    assert main(["review", *arguments, "--format", "json"]) == status
    assert any(group["facts"] for group in json.loads(capsys.readouterr().out)["groups"])


def test_the_box_starts_from_its_review_and_its_controls_act_at_once():
    explorer = rl.explore(rl.review(SAMPLES / "service_config.json", client="grpc"))
    assert "max-attempts-capped" in explorer.children[2].value
    explorer.controls["client"].value = "java"
    assert "max-attempts-ignored" in explorer.children[2].value
    explorer = rl.explore(rl.review(SOUND))
    explorer.controls["handler_time"].value = "30s"
    assert "slow-handler" in explorer.children[2].value


def test_a_regression_notebook_says_what_it_leaves_out(tmp_path, capsys):
    notebook = tmp_path / "retries.ipynb"
    assert main(["review", str(SAMPLES / "subscriptions.tf"), "--notebook", str(notebook)]) == 2
    assert "var.slow_deadline" in capsys.readouterr().err
    assert "invoices-push" in notebook.read_text(encoding="utf-8")


HOSTILE = "</pre><script>\"'''{1/0}\x1b[2J\n# `x`"


def test_names_stay_text_on_a_terminal_and_in_the_paste_box():
    text = service(name=[{"service": HOSTILE}])
    assert "\x1b" not in repr(rl.review(text))
    explorer = rl.explore(rl.review(FIVE_SECONDS))
    explorer.controls["config"].value = text
    assert "&lt;script&gt;" in explorer.children[2].value
    assert "<script>" not in explorer.children[2].value + explorer.code.value


def test_a_regression_notebook_passes_until_the_config_gets_worse(tmp_path, capsys):
    def ci():
        nbval = ["-m", "pytest", "--nbval", "--nbval-current-env", "--color=no"]
        return python(*nbval, cwd=moved, check=False)

    project, moved = tmp_path / "my prøject", tmp_path / "moved"
    config, notebook = project / "conf" / "it's.json", project / "checks" / "retries.ipynb"
    config.parent.mkdir(parents=True)
    name = [{"service": HOSTILE}]
    config.write_text(service(name=name))
    command = ["review", str(config), "--notebook", str(notebook)]
    assert main(command) == 0
    before = notebook.read_bytes()
    assert (main(command), notebook.read_bytes()) == (2, before)
    assert "already exists" in capsys.readouterr().err
    cells = nbformat.read(notebook, as_version=4).cells
    assert "image/png" in cells[-1].outputs[0].data
    assert not any("script" in cell.source for cell in cells if cell.cell_type == "markdown")

    project.rename(moved)
    assert ci().returncode == 0
    (moved / "conf" / config.name).write_text(service(name=name, timeout="5s"))
    result = ci()
    assert result.returncode == 1
    assert "must outlast an outage of 59.9" in result.stdout


@pytest.mark.parametrize(("total", "count"), [("5010ms", "501"), ("1h", "360,000")])
def test_the_evidence_counts_a_long_tight_loop_exactly(total, count):
    review = rl.review(rl.RetrySettings(logical_timeout=total, retryable_codes=[14]))
    [evidence] = [f.evidence for f in review.findings if f.rule == "tight-loop"]
    assert evidence.text.endswith(f"0 ms, 10 ms, 20 ms, 30 ms, 40 ms, ... ({count} in all).")
    summary = rl.chart(review).summary
    assert count in summary
    assert "max_attempts" not in summary


def test_a_chart_that_is_cut_short_gives_the_whole_count():
    summary = rl.chart(rl.review(rl.EventPolicy.subscription(push=False))).summary
    assert "6,048,000 in all" in summary


def test_the_explorer_opens_a_review_whose_file_has_gone(tmp_path):
    (path := tmp_path / "out.yaml").write_text("name: mine\ntopic: t\n")
    review = rl.review(path)
    path.unlink()
    assert "mine" in rl.explore(review).figure.summary
