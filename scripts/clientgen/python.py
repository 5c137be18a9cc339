"""The Python client: arguments in snake_case, and answers as the JSON that was sent."""

import re
import textwrap

from . import NOTICE
from .api import Api, Member, Route, Type

SIMPLE = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}

# Left out, these make an endpoint the operator's and its secret a new one. A None from a table of
# customers must do neither.
NEVER_NONE = {("createEndpoint", "tenant"), ("createEndpoint", "secret")}

TYPES_HEAD = f'''# {NOTICE}
"""What the sender's API answers."""

from typing import Any, Literal, NotRequired, TypedDict


class Page[Item](TypedDict):
    data: list[Item]
    hasMore: bool
    nextCursor: str | None
'''

ROUTES_HEAD = f'''# {NOTICE}
"""A method for each route. An argument of `...` is left out, where None would clear the field."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from types import EllipsisType
from typing import Any, Literal, cast

from . import types
from ._request import Request, stated
from ._transport import AsyncTransport, Transport
'''


def snake(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def spell(it: Type, is_argument: bool = False, module: str = "") -> str:
    parts = [spell(part, is_argument, module) for part in it.parts]
    match it.kind:
        case "union":
            return " | ".join(parts)
        case "literal":
            return f"Literal[{', '.join(map(repr, it.value))}]"
        case "named":
            return f"{module}{it.value}"
        case "page":
            return f"{module}Page[{parts[0]}]"
        case "array":
            return f"{'Sequence' if is_argument else 'list'}[{parts[0]}]"
        case "object":
            return f"{'Mapping' if is_argument else 'dict'}[str, {parts[0]}]"
        case "time":
            return "datetime | str" if is_argument else "str"
        case "any":
            return "Any"
    return SIMPLE[it.kind]


def typed_dict(name: str, members: list[Member]) -> str:
    lines = [f"class {name}(TypedDict):"]
    for it in members:
        lines += textwrap.wrap(it.about, 100, initial_indent="    # ", subsequent_indent="    # ")
        kind = spell(it.type) if it.is_required else f"NotRequired[{spell(it.type)}]"
        lines.append(f"    {it.name}: {kind}")
    return "\n".join(lines)


def types_module(api: Api) -> str:
    classes = [typed_dict(name, members) for name, members in api.shapes.items()]
    codes = f'type ErrorCode = {spell(api.error_code)[:-1]}, "no_answer", "unexpected_answer"]'
    return "\n".join([TYPES_HEAD, *classes, codes])


def is_nullable(it: Member) -> bool:
    return it.type.kind == "any" or Type("null") in it.type.parts


def parameter(route: Route, it: Member) -> str:
    declared = f"{snake(it.name)}: {spell(it.type, is_argument=True, module='types.')}"
    if it.is_required:
        return declared
    if (route.name, it.name) in NEVER_NONE:
        return f"{declared} | EllipsisType = ..."
    if is_nullable(it):
        return f"{declared.removesuffix(' | None')} | EllipsisType | None = ..."
    return f"{declared} | None = None"


def request(route: Route) -> str:
    def value(it: Member) -> str:
        name = snake(it.name)
        return f"stated({name!r}, {name})" if (route.name, it.name) in NEVER_NONE else name

    def pairs(members: list[Member]) -> str:
        return f"{{{', '.join(f'{it.name!r}: {value(it)}' for it in members)}}}"

    body = route.within("body")
    kept = [it for it in body if it.is_required or is_nullable(it)]
    groups = {
        "ids": route.within("path"),
        "query": route.within("query"),
        "body": kept,
        "optional": [it for it in body if it not in kept],
    }
    arguments = [repr(route.method), repr(route.path)]
    arguments += [f"{name}={pairs(members)}" for name, members in groups.items() if members]
    arguments += [f"{snake(it.name)}={value(it)}" for it in route.within("header")]
    return f"Request.of({', '.join(arguments)})"


def method(route: Route, is_async: bool) -> str:
    ids = [parameter(route, it) for it in route.within("path")]
    named = [parameter(route, it) for it in route.within("body", "query", "header")]
    parameters = ["self", *ids, *(["*", *named] if named else [])]
    answer = spell(route.answer, module="types.")
    call = f"{'await ' * is_async}self._call(request)"
    lines = [
        f"{'async ' * is_async}def {snake(route.name)}({', '.join(parameters)}) -> {answer}:",
        f'    """{route.about}"""',
        f"    request = {request(route)}",
        f"    {call}" if answer == "None" else f"    return cast({answer}, {call})",
    ]
    return textwrap.indent("\n".join(lines), "    ")


def routes_module(api: Api) -> str:
    blocks = [ROUTES_HEAD]
    for prefix in ("", "Async"):
        blocks.append(f"class {prefix}Routes({prefix}Transport):")
        blocks += (method(route, is_async=bool(prefix)) for route in api.routes)
    return "\n".join(blocks)
