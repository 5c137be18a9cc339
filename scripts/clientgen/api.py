"""Reads the OpenAPI document into routes and named shapes."""

from dataclasses import dataclass, replace
from typing import Any, Literal

type Schema = dict[str, Any]

HEADER_ARGUMENTS = {
    "Hookstamp-Tenant": "tenant",
    "Idempotency-Key": "idempotencyKey",
    "X-Correlation-Id": "correlationId",
}


@dataclass(frozen=True)
class Type:
    """One of JSON's types, or `any`, `time`, `literal`, `named`, `page` or `union`."""

    kind: str
    parts: tuple[Type, ...] = ()
    value: Any = None


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    is_required: bool
    about: str
    place: Literal["path", "query", "header", "body"] = "body"


@dataclass(frozen=True)
class Route:
    name: str
    about: str
    method: str
    path: str
    arguments: list[Member]
    answer: Type

    def within(self, *places: str) -> list[Member]:
        return [it for it in self.arguments if it.place in places]


class Api:
    def __init__(self, document: Schema) -> None:
        self._document = document
        self.shapes: dict[str, list[Member]] = {}
        self.routes = [
            self._route(method.upper(), path, operation)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        ]
        error = document["components"]["schemas"]["Error"]["properties"]["error"]
        self.error_code = self._type(error["properties"]["code"], "")

    def _route(self, method: str, path: str, operation: Schema) -> Route:
        name = operation["operationId"]
        arguments = [self._parameter(self._follow(it)) for it in operation.get("parameters", [])]
        if body := operation.get("requestBody"):
            arguments += self._members(body["content"]["application/json"]["schema"], name)
        arguments.sort(key=lambda it: (it.place == "header", not it.is_required))
        answers = [
            self._answer(response, f"{capitalised(name)}Answer")
            for status, response in operation["responses"].items()
            if status.startswith("2")
        ]
        return Route(name, f"{operation['summary']}.", method, path, arguments, union(answers))

    def _parameter(self, parameter: Schema) -> Member:
        name, place = parameter["name"], parameter["in"]
        return Member(
            HEADER_ARGUMENTS[name] if place == "header" else name,
            self._type(parameter["schema"], name),
            parameter.get("required", False),
            parameter.get("description", ""),
            place,
        )

    def _answer(self, response: Schema, name: str) -> Type:
        contents = response.get("content", {}).values()
        return union([self._type(it["schema"], name) for it in contents] or [Type("null")])

    def _type(self, schema: Schema, name: str) -> Type:
        """`name` is for an object that has none of its own."""
        match schema:
            case {"$ref": reference}:
                return self._type(self._follow(schema), reference.rpartition("/")[2])
            case {"allOf": [{"$ref": "#/components/schemas/Page"}, page]}:
                return Type("page", (self._type(page["properties"]["data"]["items"], name),))
            case {"allOf": _} | {"properties": _}:
                self.shapes[name] = self._members(schema, name)
                return Type("named", value=name)
            case {"oneOf": choices} | {"anyOf": choices}:
                return union([self._type(it, f"{name}{n}") for n, it in enumerate(choices, 1)])
            case {"const": value}:
                return Type("literal", value=(value,))
            case {"enum": values}:
                literal = Type("literal", value=tuple(it for it in values if it is not None))
                return union([literal, *(Type("null") for it in values if it is None)])
            case {"type": [*kinds]}:
                return union([self._type({**schema, "type": kind}, name) for kind in kinds])
            case {"type": "array"}:
                return Type("array", (self._type(schema["items"], f"{name}Item"),))
            case {"type": "object"}:
                return Type("object", (self._type(schema.get("additionalProperties", {}), name),))
            case {"type": "string", "format": "date-time"}:
                return Type("time")
        return Type(schema.get("type", "any"))

    def _members(self, schema: Schema, owner: str) -> list[Member]:
        schema = self._follow(schema)
        parts = [self._follow(it) for it in schema.get("allOf", [schema])]
        required = {name for part in parts for name in part.get("required", [])}
        members = {
            name: Member(
                name, self._type(it, owner + capitalised(name)), False, it.get("description", "")
            )
            for part in parts
            for name, it in part.get("properties", {}).items()
        }
        return [replace(it, is_required=name in required) for name, it in members.items()]

    def _follow(self, schema: Schema) -> Schema:
        if "$ref" not in schema:
            return schema
        _, section, kind, name = schema["$ref"].split("/")
        return self._follow(self._document[section][kind][name])


def union(types: list[Type]) -> Type:
    distinct = tuple(dict.fromkeys(types))
    return distinct[0] if len(distinct) == 1 else Type("union", distinct)


def capitalised(name: str) -> str:
    return name[0].upper() + name[1:]
