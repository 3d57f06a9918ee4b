"""Follow a Java file from top to bottom, keeping the values that it settles. Nothing is run."""

import operator
import re
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from .java_values import Chain, CodesOf, Method, Name, Unknown, code_set, constant, library_call

_BRANCHES = {"if_statement", "switch_expression", "ternary_expression", "lambda_expression"}
_BRANCHES |= {"for_statement", "enhanced_for_statement", "while_statement", "do_statement"}
_BRANCHES |= {"catch_clause"}
_SCOPES = {"block", "method_declaration", "constructor_declaration", "lambda_expression"}
_SET_CHANGES = {"add", "addAll", "remove", "removeAll", "removeIf", "retainAll", "clear"}
_RETRY_SETTER = re.compile(r"set(MaxAttempts|\w*(RetryDelay|RpcTimeout|TotalTimeout)\w*)")
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "+": operator.add,
    "-": operator.sub,
}


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


class Walk:
    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self.methods: dict[str, Method] = {}
        self._routine = 0  # two Java methods may configure the same RPC differently
        self._names: ChainMap[str, Any] = ChainMap()
        self._branch: Node | None = None  # the innermost `if` or loop around this point

    def value(self, node: Node | None) -> Any:
        if node is None:
            return None
        outer_names, outer_branch = self._names, self._branch
        if node.type == "method_declaration":
            self._routine = node.start_byte
        if node.type in _SCOPES:
            self._names = self._names.new_child()
        if node.type in _BRANCHES:
            self._branch = node
        result = getattr(self, f"_{node.type}", self._children)(node)
        self._names, self._branch = outer_names, outer_branch
        return (
            Unknown(" ".join(text_of(node)[:60].split()), line_of(node))
            if result is None
            else result
        )

    def _part(self, node: Node, name: str) -> Any:
        return self.value(node.child_by_field_name(name))

    def _children(self, node: Node) -> None:
        for child in node.named_children:
            self.value(child)

    def _class_body(self, node: Node) -> None:
        # A method can use a constant that is declared below it.
        first = ("field_declaration", "static_initializer")
        for child in sorted(node.named_children, key=lambda child: child.type not in first):
            self.value(child)

    def _formal_parameter(self, node: Node) -> None:
        name = text_of(node.child_by_field_name("name"))
        self._names[name] = Unknown(name, line_of(node))

    def _variable_declarator(self, node: Node) -> None:
        name, value = text_of(node.child_by_field_name("name")), self._part(node, "value")
        declaration = node.parent
        assert declaration is not None
        is_field = declaration.type == "field_declaration"
        may_change = is_field and "final" not in text_of(declaration.named_children[0]).split()
        if isinstance(value, Chain):
            value.name = value.name or name
        elif value is None or may_change:
            value = Unknown(name, line_of(node))
        self._names[name] = value

    def _assignment_expression(self, node: Node) -> Any:
        name, value = text_of(node.child_by_field_name("left")), self._part(node, "right")
        name = name.removeprefix("this.")
        if isinstance(value, Chain):
            value.name = value.name or name
        if self._branch or text_of(node.child_by_field_name("operator")) != "=":
            value = Unknown(name, line_of(node))
        self._assign(name, value)
        return value

    def _assign(self, name: str, value: Any) -> None:
        next((scope for scope in self._names.maps if name in scope), self._names)[name] = value

    def _update_expression(self, node: Node) -> None:
        name = text_of(node.named_children[0])
        self._assign(name, Unknown(name, line_of(node)))

    def _identifier(self, node: Node) -> Any:
        name = text_of(node)
        return self._names[name] if name in self._names else constant(Name(name, line_of(node)))

    def _field_access(self, node: Node) -> Any:
        name = text_of(node.child_by_field_name("field"))
        is_own = text_of(node.child_by_field_name("object")) == "this"
        if text_of(node) == "Integer.MAX_VALUE":
            return 2**31 - 1
        return self._names.get(name) if is_own else constant(Name(name, line_of(node)))

    def _decimal_integer_literal(self, node: Node) -> int:
        return int(text_of(node).rstrip("lL")[:40])

    def _decimal_floating_point_literal(self, node: Node) -> float:
        return float(text_of(node).rstrip("dDfF"))

    def _string_literal(self, node: Node) -> str:
        return text_of(node)[1:-1]

    def _true(self, node: Node) -> bool:
        return node.type == "true"

    _false = _true

    def _parenthesized_expression(self, node: Node) -> Any:
        return self.value(next(child for child in node.named_children if not child.is_extra))

    def _binary_expression(self, node: Node) -> Any:
        left, right = self._part(node, "left"), self._part(node, "right")
        combine = _ARITHMETIC.get(text_of(node.child_by_field_name("operator")))
        small = all(type(side) in (int, float) and abs(side) < 2**63 for side in (left, right))
        return combine(left, right) if combine and small else None

    def _arguments(self, node: Node) -> list[Any]:
        given = node.child_by_field_name("arguments")
        return [self.value(a) for a in given.named_children if not a.is_extra] if given else []

    def _object_creation_expression(self, node: Node) -> Any:
        if text_of(node.child_by_field_name("type")).startswith("HashSet"):
            return code_set(self._arguments(node))
        return self._children(node)

    def _method_invocation(self, node: Node) -> Any:
        receiver, name = self._part(node, "object"), node.child_by_field_name("name")
        assert name is not None
        method, line, owner = text_of(name), line_of(name), node.child_by_field_name("object")
        if method == "applyToAllUnaryMethods":
            return self._for_all_methods(node, line)
        arguments = self._arguments(node)
        if method in _SET_CHANGES:
            self._change_set(owner, receiver, method, arguments, line)
        if method in ("withRetrySettings", "withRetryableCodes"):
            method = f"set{method[4:]}"
            if not isinstance(receiver, Method):
                receiver = self._method(f"context {node.start_byte}", "call context", line)
        match receiver, method, arguments:
            case Name("RetrySettings"), "newBuilder", []:
                return self._chain(line, [])
            case Chain(), "toBuilder" | "build", []:
                receiver.spent |= method == "build"
                return self._chain(receiver.line, receiver.setters)
            case Chain(), _, [argument] if method.startswith("set"):
                receiver.setters.append((method, self._surely(argument, receiver), line))
                return receiver
            case Name("OperationTimedPollAlgorithm"), _, [Chain() as polling, *_]:
                polling.spent = True  # it paces a long operation's polling, and retries nothing
            case Method(), "build", []:
                return receiver
            case _, "setInitialCallSettings", [Method() as first_call]:
                first_call.settings = first_call.codes = None  # the plain method has them too
            case Method(), _, _ if re.search("[rR]etr(y|ies)", method):
                return self._on_method(receiver, method, arguments, line)
            case dict(), "put", [str(key), value]:
                receiver[key] = value
                if isinstance(value, Chain):
                    value.name = key
                return receiver
            case dict(), "build", []:
                return receiver
            case dict(), "get", [str(key)]:
                return receiver.get(key)
            case _, _, [] if re.fullmatch(r"[a-z]\w*Settings", method) and receiver:
                rpc = method[0].upper() + method[1:].removesuffix("Settings")
                return self._method(f"{self._routine} {text_of(owner)}.{rpc}", rpc, line)
            case Unknown() | Name(), _, [_] if _RETRY_SETTER.fullmatch(method):
                return self._chain(line, [("the starting point", receiver, line)])
            case _, "setRetryableCodes", _:
                return self._on_method(self._method(f"{line}", "*", line), method, arguments, line)
        return library_call(receiver, method, arguments)

    def _method(self, key: str, name: str, line: int) -> Method:
        return self.methods.setdefault(key, Method(name, line, branch=self._branch))

    def _for_all_methods(self, node: Node, line: int) -> None:
        method = self._method(f"all {node.start_byte}", "*", line)
        function = node.named_children[-1].named_children[-1:]
        if not function or function[0].type != "lambda_expression":
            method.settings = Unknown("set by another function", line)
            return
        parameter = re.findall(r"\w+", text_of(function[0].child_by_field_name("parameters")))
        self._names = self._names.new_child(dict.fromkeys(parameter[-1:], method))
        self._part(function[0], "body")

    def _change_set(
        self, owner: Node | None, codes: Any, call: str, given: list[Any], line: int
    ) -> None:
        changed = Unknown("changed after it was made", line)
        if isinstance(codes, CodesOf):
            codes.method.codes = changed
        elif isinstance(codes, frozenset):
            adds = call.startswith("add") and not self._branch
            self._assign(text_of(owner), (adds and code_set([codes, *given])) or changed)

    def _method_reference(self, node: Node) -> None:
        """`option.ifPresent(builder::setMaxAttempts)` may or may not call it."""
        chain, setter = self.value(node.named_children[0]), text_of(node.named_children[-1])
        if isinstance(chain, Chain):
            chain.setters.append((setter, Unknown(text_of(node), line_of(node)), line_of(node)))

    def _on_method(self, method: Method, call: str, arguments: list[Any], line: int) -> Any:
        def surely(value: Any) -> Any:
            return self._surely(value, method)

        match call, arguments:
            case "setRetrySettings", [settings]:
                if isinstance(settings, Chain):
                    settings.spent = True
                method.settings = surely(settings)
            case "setRetryableCodes", _:
                codes = code_set(arguments)
                unknown = next((a for a in arguments if code_set([a]) is None), None)
                method.codes = surely(unknown if codes is None else codes)
            case "setSimpleTimeoutNoRetries" | "setSimpleTimeoutNoRetriesDuration", [timeout]:
                setters = [("setLogicalTimeout", timeout, line), ("setMaxAttempts", 1, line)]
                method.settings, method.codes = surely(Chain(line, setters)), frozenset()
            case "getRetryableCodes", []:
                return CodesOf(method)
            case "getRetrySettings" | "retrySettings", []:
                if isinstance(method.settings, Chain):
                    return method.settings
                inherited = Unknown(f"the library's default for {method.name}", line)
                method.settings = Chain(line, [("the starting point", inherited, line)])
                return method.settings
        return method

    def _chain(self, line: int, setters: list[tuple[str, Any, int]]) -> Chain:
        self.chains.append(chain := Chain(line, list(setters), branch=self._branch))
        return chain

    def _surely(self, value: Any, target: Chain | Method) -> Any:
        """A change inside a branch, to something made outside it, may or may not happen."""
        if self._branch and self._branch != target.branch:
            return Unknown("set only under a condition", line_of(self._branch))
        return value
