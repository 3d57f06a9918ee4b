import retrylab as rl


def pay(payments, event):
    payments.charge(event.data["order"], event.data["amount"], key=f"{event.id}-goods")
    payments.charge(event.data["order"], 5, key=f"{event.id}-shipping")


rl.check("two_charges_two_keys", pay)
