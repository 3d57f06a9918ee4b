import retrylab as rl


def log_sale(db, event):
    # A check and an insert inside a transaction work too.
    order, amount = event.data["order"], event.data["amount"]
    sql = "INSERT INTO sales SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM sales WHERE order_id = ?)"
    db.execute(sql, order, amount, order)


rl.check("make_it_repeatable", log_sale)
