"""Prints what the `pausepoint` on the path promises, as JSON in the form of ./shape.ts."""

import ast
import collections.abc
import importlib
import inspect
import json
import pkgutil
import sys
import textwrap
import types
import typing
from collections import defaultdict

PACKAGE = "pausepoint"

# Only the SDK makes these, so their constructors are not promised, and they may gain fields.
MADE_BY_THE_SDK = {
    "Agent",
    "Context",
    "Continuation",
    "Doubt",
    "Hold",
    "Message",
    "ResumeReport",
    "Run",
    "RunSummary",
    "StreamItem",
    "SyncContext",
}
PROTOCOL_METHODS = {"__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__aiter__", "__call__"}
PRIMITIVES = {
    object: {},
    typing.Any: {},
    inspect.Parameter.empty: {},
    None: {"type": "null"},
    type(None): {"type": "null"},
    bool: {"enum": [False, True]},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
}

definitions = {}
definition_names = {}
overloads = defaultdict(list)


def remember_overload(function):
    """Python 3.10 forgets a function's overloads."""
    overloads[function.__module__, function.__qualname__].append(function)
    return function


def is_ours(thing):
    return thing.__module__.partition(".")[0] == PACKAGE


def object_of(properties, required=()):
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def shape_of_type(hint, module):
    if isinstance(hint, str | typing.ForwardRef):
        text = getattr(hint, "__forward_arg__", hint)
        try:
            return shape_of_type(eval(text, vars(sys.modules[module])), module)
        except NameError:
            # It names something that is imported only for the type checker.
            return {"type": text}
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [shape_of_type(each, module) for each in arguments]}
    if origin is collections.abc.Callable and arguments:
        listed = arguments[0] if isinstance(arguments[0], list) else []
        takes = {f"argument {at}": shape_of_type(each, module) for at, each in enumerate(listed, 1)}
        signature = {"takes": object_of(takes, list(takes)), "gives": shape_of_type(arguments[1], module)}
        return {"type": "function", "signatures": [signature]}
    kind = origin or hint
    if kind in PRIMITIVES:
        return PRIMITIVES[kind]
    if not inspect.isclass(kind):
        return {"type": "generic"}
    if is_ours(kind):
        return reference_to(kind)
    inner = [shape_of_type(each, module) for each in arguments if each is not ...]
    return {"type": kind.__name__, **({"typeArguments": inner} if inner else {})}


def reference_to(cls):
    """A class is known by its members, so one that a function gives is promised even if it is not exported."""
    if cls not in definition_names:
        name = f"python {cls.__name__}"
        name += f" {len(definitions)}" if name in definitions else ""
        definition_names[cls] = name
        # The name is taken before the members are read, because they may refer back to it.
        definitions[name] = {}
        definitions[name] = object_of(members_of(cls))
    return {"$ref": definition_names[cls]}


def members_of(cls):
    members = {}
    for owner in filter(is_ours, reversed(cls.__mro__)):
        members |= attributes_set_by(owner)
        for name, value in vars(owner).items():
            if name in PROTOCOL_METHODS:
                members[name] = {}
            elif not name.startswith("_"):
                members[name] = shape_of_member(value)
        members |= {name: shape_of_type(hint, owner.__module__) for name, hint in public_annotations(owner)}
    return members


def public_annotations(cls):
    return [(name, hint) for name, hint in inspect.get_annotations(cls).items() if not name.startswith("_")]


def attributes_set_by(cls):
    """Each `self.name = …` in the class. Its type is known if the constructor has a parameter of that name."""
    hints = getattr(vars(cls).get("__init__"), "__annotations__", {})
    return {
        node.attr: shape_of_type(hints.get(node.attr, object), cls.__module__)
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls))))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self" and not node.attr.startswith("_")
    }


def shape_of_member(value):
    if getter := getattr(value, "fget", None) or getattr(value, "func", None):
        return shape_of_type(inspect.signature(getter).return_annotation, getter.__module__)
    function = getattr(value, "__func__", value)
    if not inspect.isfunction(function):
        return {}
    return shape_of_function(function, is_method=not isinstance(value, staticmethod))


def shape_of_function(function, is_method=False):
    forms = overloads.get((function.__module__, function.__qualname__)) or [function]
    signatures = [{"takes": parameters_of(form, is_method), "gives": result_of(form)} for form in forms]
    return {"type": "function", "signatures": signatures}


def parameters_of(function, is_method):
    """A parameter that can be passed in two ways is promised twice: by its name, and in its place."""
    properties, required = {}, []
    for at, parameter in enumerate(list(inspect.signature(function).parameters.values())[is_method:], 1):
        unnamed = {
            parameter.POSITIONAL_ONLY: f"argument {at}",
            parameter.VAR_POSITIONAL: "*args",
            parameter.VAR_KEYWORD: "**kwargs",
        }
        name = unnamed.get(parameter.kind, parameter.name)
        properties[name] = dict(shape_of_type(parameter.annotation, function.__module__))
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            properties[f"{name} as argument {at}"] = {}
        if parameter.default is parameter.empty and not name.startswith("*"):
            required.append(name)
        elif isinstance(parameter.default, str | int | float | None):
            properties[name]["default"] = parameter.default
    return object_of(properties, required)


def result_of(function):
    result = shape_of_type(inspect.signature(function).return_annotation, function.__module__)
    if inspect.iscoroutinefunction(function):
        return {"type": "Coroutine", "typeArguments": [result]}
    # A method of the blocking client has the annotations of the async one that it wraps.
    if hasattr(function, "__wrapped__") and result.get("type") == "AsyncGenerator":
        return {**result, "type": "Generator"}
    return result


def shape_of_class(cls, exported):
    bases = [base for base in cls.__mro__[1:-1] if base in exported or not is_ours(base)]
    parts = {"instance": reference_to(cls), **{f"its base {base.__name__}": {} for base in bases}}
    if cls.__name__ not in MADE_BY_THE_SDK and inspect.isfunction(cls.__init__):
        parts["constructor"] = shape_of_function(cls.__init__, is_method=True)
    return object_of(parts)


def public_modules(name):
    module = importlib.import_module(name)
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not child.name.startswith("_"):
            yield from public_modules(f"{name}.{child.name}")


def read_promises():
    promises, exports = {}, {}
    for module in public_modules(PACKAGE):
        if not hasattr(module, "__all__"):
            sys.exit(f"{module.__name__} can be imported, so it needs an __all__, or else a name that starts with _")
        promises[f"import {module.__name__}"] = {}
        exports |= {f"{name} from {module.__name__}": getattr(module, name) for name in module.__all__}
    for name, value in exports.items():
        if inspect.isclass(value):
            promises[name] = shape_of_class(value, exports.values())
        else:
            promises[name] = shape_of_function(value) if inspect.isfunction(value) else {}
    return promises


typing.overload = remember_overload
print(json.dumps({"sections": {"python": read_promises()}, "definitions": definitions}))
