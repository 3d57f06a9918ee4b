import retrylab as rl


def handle(save, event):
    try:
        save(event.data)
    except ValueError as error:
        print("Fatal error:", error)  # and return, which acknowledges the event


rl.check("sort_the_errors", handle)
