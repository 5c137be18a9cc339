"""The Node client: the ids in the path, and then one object of options."""

import json
import textwrap

from . import NOTICE
from .api import Api, Member, Route, Type, capitalised

PAGE = """export interface Page<Item> {
  data: Item[];
  hasMore: boolean;
  nextCursor: string | null;
}"""

ROUTES_HEAD = f"""// {NOTICE}

import {{ Transport }} from "./transport.js";
import type * as types from "./types.js";

/** A method for each route. */
export class Routes extends Transport {{"""


def spell(it: Type, is_argument: bool = False, module: str = "") -> str:
    parts = [spell(part, is_argument, module) for part in it.parts]
    match it.kind:
        case "union":
            return " | ".join(parts)
        case "literal":
            return " | ".join(map(json.dumps, it.value))
        case "named":
            return f"{module}{it.value}"
        case "page":
            return f"{module}Page<{parts[0]}>"
        case "array":
            return f"{'readonly ' * is_argument}({parts[0]})[]"
        case "object":
            return f"Record<string, {parts[0]}>"
        case "time":
            return "Date | string" if is_argument else "string"
    return {"integer": "number", "any": "unknown"}.get(it.kind, it.kind)


def comment(text: str) -> list[str]:
    lines = textwrap.wrap(text, 91)
    if len(lines) <= 1:
        return [f"  /** {line} */" for line in lines]
    return ["  /**", *(f"   * {line}" for line in lines), "   */"]


def interface(name: str, members: list[Member], is_argument: bool = False) -> str:
    lines = [f"export interface {name} {{"]
    for it in members:
        kind = spell(it.type, is_argument)
        optional = f"?: {kind}{' | undefined' * is_argument}"
        # The options that every route has are described once, in the reference.
        lines += comment(it.about) if it.place != "header" else []
        lines.append(f"  {it.name}{f': {kind}' if it.is_required else optional};")
    return "\n".join([*lines, "}"])


def options_of(route: Route) -> list[Member]:
    return route.within("body", "query", "header")


def types_module(api: Api) -> str:
    blocks = [f"// {NOTICE}\n// What the sender's API takes and answers.", PAGE]
    blocks += (interface(name, members) for name, members in api.shapes.items())
    blocks += (
        interface(f"{capitalised(route.name)}Options", options, is_argument=True)
        for route in api.routes
        if (options := options_of(route))
    )
    codes = f'{spell(api.error_code)} | "no_answer" | "unexpected_answer"'
    return "\n\n".join([*blocks, f"export type ApiErrorCode = {codes};"])


def method(route: Route) -> str:
    ids, options = [it.name for it in route.within("path")], options_of(route)
    parameters = [f"{name}: string" for name in ids]
    fields = [f'method: "{route.method}"', f'path: "{route.path}"']
    fields += [f"ids: {{ {', '.join(ids)} }}"] if ids else []
    for place in ("query", "body", "header"):
        if names := [it.name for it in route.within(place)]:
            fields.append(f"{place}: {json.dumps(names)}")
    if options:
        mark = "" if any(it.is_required for it in options) else "?"
        parameters.append(f"options{mark}: types.{capitalised(route.name)}Options")
        fields.append("options")
    answer = spell(route.answer, module="types.")
    return "\n".join(
        [
            *comment(route.about),
            f"{route.name}({', '.join(parameters)}): Promise<{answer}> {{",
            f"return this.call({{ {', '.join(fields)} }});",
            "}",
        ]
    )


def routes_module(api: Api) -> str:
    return f"{ROUTES_HEAD}\n{'\n\n'.join(map(method, api.routes))}\n}}"
