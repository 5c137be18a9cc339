"""Writes the Python and TypeScript event types from core/src/samples/events.json.

With --check it writes nothing, and fails if a file is stale.

In the definition each member has a sample value, which also gives its type:

    "text", true, {...}      a string, a boolean, an object of any members
    "$id", "$unique:doc_"    a string made from the event's id
    "$now"                   a time, as a string
    "$timestamp"             a time whose form the vendor does not document
    "$Name", ["$Name"]       one of the vendor's `objects`, or a list of them

A name that ends in `?` may be absent or null. `"...": true` says that there are more members.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SUMMARY = "The events of Bona Fide and EndorsedSign, as types that narrow on the event type."
NOTICE = "Generated from core/src/samples/events.json by `make events`. Do not edit."
UNKNOWN = "Stands for the types that the vendor adds later, so that code keeps a default branch."


@dataclass(frozen=True)
class Type:
    python: str
    typescript: str


@dataclass(frozen=True)
class Shape:
    name: str
    about: str
    required: dict[str, Type]
    optional: dict[str, Type]
    is_open: bool = False


@dataclass(frozen=True)
class Vendor:
    name: str
    shapes: list[Shape]
    event_names: dict[str, str]

    @property
    def alternatives(self) -> list[str]:
        return [*self.event_names.values(), f"Unknown{self.name}Event"]


def type_of(sample: object) -> Type:
    match sample:
        case bool():
            return Type("bool", "boolean")
        case dict():
            return Type("dict[str, Any]", "Record<string, unknown>")
        case [item]:
            inner = type_of(item)
            return Type(f"list[{inner.python}]", f"{inner.typescript}[]")
        case "$timestamp":
            return Type("str | int", "string | number")
        case str() if re.fullmatch(r"\$[A-Z]\w+", sample):
            return Type(sample[1:], sample[1:])
        case str():
            return Type("str", "string")
    raise ValueError(f"{sample!r} has no type")


def read_shape(name: str, about: str, members: dict[str, object]) -> Shape:
    types = {key: type_of(sample) for key, sample in members.items() if key != "..."}
    required = {key: it for key, it in types.items() if not key.endswith("?")}
    optional = {key[:-1]: it for key, it in types.items() if key.endswith("?")}
    return Shape(name, about, required, optional, is_open="..." in members)


def read_vendor(definition: dict[str, Any]) -> Vendor:
    def event_shape(name: str, about: str, event_type: str, data: object) -> Shape:
        shape = read_shape(name, about, {**definition["members"], "data": data})
        literal = Type(f'Literal["{event_type}"]', f'"{event_type}"')
        return Shape(name, about, {definition["type_field"]: literal, **shape.required}, {})

    shapes = [read_shape(name, "", members) for name, members in definition["objects"].items()]
    event_names = {}
    for event_type, event in definition["events"].items():
        name = event_names[event_type] = re.sub(r"[._]", "", event_type.title())
        if event["data"]:
            shapes.append(read_shape(f"{name}Data", "", event["data"]))
        data = f"${name}Data" if event["data"] else {}
        shapes.append(event_shape(name, event["about"], event_type, data))
    shapes.append(event_shape(f"Unknown{definition['name']}Event", UNKNOWN, "<unknown>", {}))
    return Vendor(definition["name"], shapes, event_names)


def python_class(shape: Shape) -> str:
    lines = [f"class {shape.name}(TypedDict):"]
    if shape.about:
        lines.append(f'    """{shape.about}"""\n')
    lines += [f"    {name}: {it.python}" for name, it in shape.required.items()]
    lines += [f"    {name}: NotRequired[{it.python} | None]" for name, it in shape.optional.items()]
    return "\n".join(lines)


def python_module(vendors: list[Vendor]) -> str:
    imports = "from typing import Any, Literal, NotRequired, TypedDict"
    blocks = [f'# {NOTICE}\n"""{SUMMARY}"""\n\n{imports}']
    for vendor in vendors:
        blocks += map(python_class, vendor.shapes)
        union = "\n    | ".join(vendor.alternatives)
        blocks.append(f"{vendor.name}Event = (\n    {union}\n)")
    return "\n\n\n".join(blocks) + "\n"


def typescript_interface(shape: Shape) -> str:
    lines = [f"/** {shape.about} */"] if shape.about else []
    lines.append(f"export interface {shape.name} {{")
    lines += [f"  {name}: {it.typescript};" for name, it in shape.required.items()]
    lines += [f"  {name}?: {it.typescript} | null;" for name, it in shape.optional.items()]
    if shape.is_open:
        lines.append("  [member: string]: unknown;")
    return "\n".join([*lines, "}"])


def typescript_module(vendors: list[Vendor]) -> str:
    blocks = [f"// {NOTICE}\n// {SUMMARY}"]
    for vendor in vendors:
        blocks += map(typescript_interface, vendor.shapes)
        entries = "".join(f'  "{key}": {name};\n' for key, name in vendor.event_names.items())
        blocks.append(f"export interface {vendor.name}EventMap {{\n{entries}}}")
        union = "".join(f"\n  | {name}" for name in vendor.alternatives)
        blocks.append(f"export type {vendor.name}Event ={union};")
    return "\n\n".join(blocks) + "\n"


def main() -> None:
    definitions = json.loads((ROOT / "core/src/samples/events.json").read_bytes())
    vendors = [read_vendor(definition) for definition in definitions.values()]
    outputs = {
        "python/hookstamp/events.py": python_module(vendors),
        "node/src/events.ts": typescript_module(vendors),
    }
    for name, text in outputs.items():
        if "--check" not in sys.argv:
            (ROOT / name).write_text(text, encoding="utf-8")
        elif (ROOT / name).read_text(encoding="utf-8") != text:
            sys.exit(f"{name} is stale: run `make events`")


if __name__ == "__main__":
    main()
