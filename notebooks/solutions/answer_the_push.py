import base64
import json

import retrylab as rl


def handle(save, request):
    order = json.loads(base64.b64decode(request.get_json()["message"]["data"]))
    try:
        save(order)
    except ValueError:
        print("Discarding a bad order")
        return "Bad order", 200
    except ConnectionError:
        return "Try later", 503
    return "", 204


rl.check("answer_the_push", handle)
