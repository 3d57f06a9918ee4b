import datetime as dt

import retrylab as rl


def handle(save, event):
    age = dt.datetime.now(dt.UTC) - event.time
    if age > dt.timedelta(hours=1):
        print("Discarding", event.id, "at the age of", age)
        return
    save(event.data)


rl.check("write_the_age_guard", handle)
