import retrylab as rl


def shop_status(error):
    return rl.Code.from_http(error.http) if hasattr(error, "http") else None


rl.check("write_a_classifier", shop_status)
