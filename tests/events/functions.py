"""Functions as people deploy them. The tests run them in process and under the real server."""

import base64
import json
import os
from pathlib import Path

import flask
import functions_framework
from functions_framework import aio


def note(seen, message):
    """Write down what arrived, then do as the message says."""
    with Path(os.environ["SEEN"]).open("a") as file:
        print(json.dumps(seen, sort_keys=True), file=file)
    order = json.loads(base64.b64decode(message["data"]))
    if order == "raise":
        raise ValueError("as told")
    return order


@functions_framework.cloud_event
def cloud_event(event):
    attributes = {name: event[name] for name in ("id", "source", "type", "time")}
    note([type(event).__name__, attributes, event.data], event.data["message"])
    return "no", 500


def background(data, context):
    note([type(context).__name__, vars(context), data], data)


@functions_framework.http
def http(request):
    order = note([request.method, request.get_json()], request.get_json()["message"])
    if order == 404:
        flask.abort(404)
    return order and ("", order)


@aio.http
async def async_http(request):
    body = await request.json()
    order = note([request.method, body], body["message"])
    return order and ("", order)


@aio.cloud_event
async def async_cloud_event(event):
    note([event["id"], event.data], event.data["message"])
