"""`*_client_config.json` files, as Google's Node.js clients read them."""

from typing import Any

from ...core.checks import instance
from ...core.settings import RetrySettings
from ..entry import Entry
from .fields import Fields

READ_AS = "a client config, on gax-java's rule, with timeout_millis as Node.js applies it"
_DELAYS = ("initial_retry_delay_millis", "retry_delay_multiplier", "max_retry_delay_millis")
_TIMEOUTS = ("initial_rpc_timeout_millis", "rpc_timeout_multiplier", "max_rpc_timeout_millis")
_PARAMS = (*_DELAYS, *_TIMEOUTS, "total_timeout_millis")
_METHOD = ("retry_codes_name", "retry_params_name", "timeout_millis")


def read(data: Any) -> list[Entry]:
    entries = []
    interfaces = Fields("the config", data, ["interfaces"], others=True)["interfaces"]
    for name, item in instance("interfaces", interfaces, dict).items():
        service = Fields(name, item, ("retry_codes", "retry_params", "methods"))
        for method, fields in instance("methods", service.get("methods") or {}, dict).items():
            entries.append(entry := Entry([f"{name}/{method}"], f"{name}.methods.{method}"))
            with entry.reading():
                _read_method(entry, service, Fields("it", fields, _METHOD, others=True))
    return entries


def _read_method(entry: Entry, service: Fields, method: Fields) -> None:
    def named(table: str) -> Any:
        name, known = method[f"{table}_name"], instance(table, service[table], dict)
        if name not in known:
            raise ValueError(f"{table} has no {name!r}.")
        return known[name]

    codes = (
        instance("its codes", named("retry_codes"), list) if "retry_codes_name" in method else []
    )
    arguments: dict[str, Any] = {}
    if codes or "retry_params_name" in method:
        params = Fields("its retry_params", named("retry_params"), _PARAMS)
        for key in _PARAMS:
            value = params.number(key)
            arguments[key.removesuffix("_millis")] = (
                f"{value}ms" if key.endswith("_millis") else value
            )
        if not codes and arguments["retry_delay_multiplier"] == 0:  # unused, and so left at 0
            arguments["retry_delay_multiplier"] = 1
    entry.quirks["shared-params"] = "Methods that never retry use the same sets as those that do."
    entry.value = RetrySettings(**arguments, retryable_codes=codes)
    if "timeout_millis" in method:
        entry.value = entry.value.replace(logical_timeout=f"{method.number('timeout_millis')}ms")
        entry.implied.append("timeout_millis in place of the RPC and total timeouts")
        entry.quirks["one-timeout"] = (
            "timeout_millis is the timeout of the call and of each attempt"
        )
