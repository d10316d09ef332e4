"""What users' scripts can depend on, as lines of text: public names, commands and routes.

Run it to add today's lines to surface.txt, once they are meant to last. It takes none away.
"""

import dataclasses
import enum
import inspect
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints

import typer
from pydantic import BaseModel

import checkreader
from checkreader import gtn
from checkreader.app.schema import fields, flags, options
from checkreader.cli import cli
from checkreader.service.routes import access
from checkreader.service.routes.app import create_app
from checkreader.service.runtime.settings import Limits

REQUIRES = " requires "


def surface():
    return sorted({*_library(checkreader), *_library(gtn), *_choices(), *_commands(), *_routes()})


def _library(module):
    for name in module.__all__:
        yield (owner := f"{module.__name__}.{name}")
        value = getattr(module, name)
        if inspect.isclass(value):
            yield from _members(owner, value)
        elif callable(value):
            yield from _signature(owner, value)


def _members(owner, kind):
    if issubclass(kind, BaseModel):
        schema = kind.model_json_schema()
        yield from _keys(owner, schema, schema)
    elif "__init__" in vars(kind) and not issubclass(kind, enum.Enum):
        yield from _signature(owner, kind)
    yield from (f"{owner} is a {base.__name__}" for base in kind.__mro__[1:-1] if issubclass(base, Exception))
    names = [
        *vars(kind),
        *(field.name for field in (dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ())),
    ]
    for name in (name for name in names if not name.startswith(("_", "model_"))):
        yield f"{owner}.{name}"
        if callable(member := getattr(kind, name, None)):
            yield from _signature(f"{owner}.{name}", member)


def _signature(owner, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_POSITIONAL:
            yield f"{owner} takes any number of arguments from {place}"
            continue
        yield f"{owner} takes {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{owner} takes {each.name} at {place}"
        yield f"{owner}{REQUIRES}{each.name}" if each.default is each.empty else f"{owner} {each.name}={each.default!r}"


def _choices():
    kinds = {
        "country": options.COUNTRY_CHOICES,
        "crop": fields.CROP_FIELDS,
        "field": fields.CHECK_FIELDS,
        "flag": flags.FLAGS,
    }
    return (f"{kind} {name}" for kind, names in kinds.items() for name in names)


def _commands():
    for name, command in typer.main.get_command(cli).commands.items():
        yield (owner := f"checkreader {name}")
        hints = get_type_hints(command.callback)
        for each in command.params:
            option = f"{owner} {each.opts[0]}"
            yield from (f"{owner} {spelling}" for spelling in each.opts)
            yield from (f"{option} {choice}" for choice in _literals(hints[each.name]))
            if each.multiple or each.nargs < 0:
                yield f"{option} repeats"
            if each.envvar:
                yield f"{option} reads {each.envvar}"
            if each.required:
                yield f"{owner}{REQUIRES}{each.opts[0]}"
            elif not isinstance(each.default, Path | None):
                yield f"{option}={each.default!r}"


def _literals(hint):
    if get_origin(hint) is Literal:
        return get_args(hint)
    return [value for inner in get_args(hint) for value in _literals(inner)]


def _routes():
    app = create_app(SimpleNamespace(settings=SimpleNamespace(limits=Limits()), metrics=None))
    for route in (*app.routes, *access.router.routes):  # some are not in the schema
        yield from (f"{method} {route.path}" for method in getattr(route, "methods", ()) if method != "HEAD")
    schema = app.openapi()
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield (owner := f"{method.upper()} {path}")
            for each in operation.get("parameters", ()):
                yield f"{owner} takes {each['name']} in the {each['in']}"
                if each["required"]:
                    yield f"{owner}{REQUIRES}{each['name']}"
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                yield f"{owner} takes {media}"
                yield from _keys(f"{owner} takes body", body["schema"], schema)
                yield from (f"{owner}{REQUIRES}{key}" for key in _resolved(body["schema"], schema).get("required", ()))
            for status, answer in operation["responses"].items():
                for media, body in answer.get("content", {}).items():
                    yield f"{owner} gives {status} {media}"
                    if status.startswith("2"):
                        yield from _keys(f"{owner} gives body", body.get("schema", {}), schema)


def _keys(owner, schema, document):
    """The keys of a JSON value, at any depth. A record's own are listed once, under the library."""
    if schema.get("$ref", "").endswith("/Record"):
        yield f"{owner} is a record"
        return
    schema = _resolved(schema, document)
    yield from (f"{owner} may be {value}" for value in schema.get("enum", ()))
    for key, inner in schema.get("properties", {}).items():
        yield f"{owner}.{key}"
        yield from _keys(f"{owner}.{key}", inner, document)
    for inner in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]:
        yield from _keys(owner, inner, document)


def _resolved(schema, document):
    if "$ref" not in schema:
        return schema
    for part in schema["$ref"].split("/")[1:]:
        document = document[part]
    return document


if __name__ == "__main__":
    pinned = Path(__file__).with_name("surface.txt")
    pinned.write_text("\n".join(sorted({*pinned.read_text("utf-8").splitlines(), *surface()})) + "\n", "utf-8")
