import retrylab as rl


def add_points(db, event):
    with db.transaction():
        if not db.execute("SELECT 1 FROM seen WHERE id = ?", event.id):
            db.execute("UPDATE account SET points = points + ?", event.data["amount"])
            db.execute("INSERT INTO seen VALUES (?)", event.id)


rl.check("count_the_points_once", add_points)
