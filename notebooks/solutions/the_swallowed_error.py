import retrylab as rl


def handle(save, event):
    try:
        save(event.data)
    except ConnectionError as error:
        print("Could not save the order:", error)
        raise


rl.check("the_swallowed_error", handle)
