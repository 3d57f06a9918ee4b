"""Write the synthetic tables of lesson 13: python data/incident/generate.py [FOLDER]"""

import sys
from pathlib import Path

import pandas as pd

import retrylab as rl
from retrylab.course.incident import ORDERS, replay_checkout, replay_orders
from retrylab.practice import Payments

HERE = Path(__file__).parent


def charge_order(payments: Payments, event: rl.Event) -> None:
    payments.charge(event.data["order"], event.data["amount"])


def tables() -> dict[str, pd.DataFrame]:
    checkout = replay_checkout(rl.load(HERE / "CheckoutClient.java")["checkout"]).to_frame()
    run, provider = replay_orders(rl.load(HERE / "subscription.yaml")["orders"], charge_order)
    orders = pd.DataFrame([{"message_id": event.id} | event.data for event in ORDERS])
    deliveries = run.deliveries.rename(
        columns={"event_id": "message_id", "logged_status": "status"}
    )
    deliveries["minute"] = (deliveries.start_ms / 60_000).round(2)
    deliveries["took_s"] = (deliveries.end_ms - deliveries.start_ms) / 1000
    ledger = pd.DataFrame(provider.charges).rename(columns={"id": "charge"})
    ledger["minute"] = (ledger.charge.map(provider.charged_at_ms).astype(float) / 60_000).round(2)
    columns = ["second", "arrivals", "attempts", "successes", "timeouts", "rejections", "queue"]
    return {
        "checkout_log": checkout[columns].head(300),
        "orders": orders.astype({"amount": "Int64"}).assign(
            minute=run.outcomes.published_ms / 60_000
        ),
        "deliveries": deliveries[["minute", "message_id", "status", "took_s", "error"]],
        "ledger": ledger,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
    for name, table in tables().items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
