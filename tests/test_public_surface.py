"""What a release has promised: each line of public_surface.txt must stay true.

Add lines from `python -m tests.test_public_surface`. Never change or remove one.
The keys of `--json` are in cli/test_json_keys.py.
"""

import dataclasses
import importlib
import inspect
import re
import typing
from pathlib import Path

import numpy as np
import typer

from halfhash import Gallery, Index, encoder_c
from halfhash.cli._app import app
from halfhash.export import FORMS, TARGETS
from halfhash.trainer._registry import METHODS

PACKAGES = ["halfhash", *(f"halfhash.{p}" for p in ("data", "evaluation", "export", "trainer"))]


def signature_facts(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    yield f"{name} requires ({', '.join(required)})"
    for position, p in enumerate(parameters):
        place = f" at {position}" if p.kind == p.POSITIONAL_OR_KEYWORD else ""
        yield f"{name} takes {p.name}{place}"
        if p.default is not p.empty:
            yield f"{name} has {p.name}={p.default!r}"


def field_facts(name, hint):
    """Results hold other results, whose fields are as public as their own."""
    for inner in typing.get_args(hint):
        yield from field_facts(name, inner)
    if dataclasses.is_dataclass(hint):
        for field in dataclasses.fields(hint):
            if not field.name.startswith("_"):
                yield f"{name}.{field.name}"
                yield from field_facts(f"{name}.{field.name}", field.type)


def class_facts(name, cls):
    yield from field_facts(name, cls)
    if hasattr(cls, "fit") or cls in (Gallery, Index):
        yield from signature_facts(name, cls)
    for base in cls.__mro__:
        for member in vars(base) if base.__module__.startswith("halfhash") else ():
            if not member.startswith("_"):
                value = getattr(cls, member)
                full = f"{name}.{member}"
                yield from signature_facts(full, value) if callable(value) else [full]


def python_facts():
    for package in map(importlib.import_module, PACKAGES):
        for member in package.__all__:
            name, value = f"{package.__name__}.{member}", getattr(package, member)
            yield name
            if inspect.isclass(value):
                yield from class_facts(name, value)
            elif callable(value):
                yield from signature_facts(name, value)
    for kind, names in {"method": METHODS, "form": FORMS, "target": TARGETS}.items():
        yield from (f"{kind} {name}" for name in names)


def fitted_facts():
    X, y = np.random.default_rng(0).random((60, 8)), np.arange(60) % 3
    for method, estimator in METHODS.items():
        fitted = vars(estimator().set_params(n_bits=4).fit(X, y))
        yield from (
            f"method {method} sets {name}" for name in fitted if re.match(r"[a-z].*_$", name)
        )


def c_facts():
    runtime = Path(encoder_c.__file__).parent
    files = runtime / "hosted/halfhash_os.h", *sorted(runtime.glob("include/*.h"))
    header = "".join(file.read_text() for file in files if file.name != "halfhash_memory.h")
    code = " ".join(re.sub(r"/\*.*?\*/|^#.*?$|HALFHASH_API", "", header, flags=re.S | re.M).split())
    calls = re.findall(r"[\w *]+halfhash_(?!os_has)\w+\([^()]+\)", code)  # That one is private.
    yield from (f"C {call.strip()}" for call in calls)
    yield from (f"C {constant}" for constant in re.findall(r"HALFHASH_\w+ = -?\w+", code))
    text = "".join(file.read_text() for file in files)
    limits = re.findall(r"#define (HALFHASH_MAX_\w+ \d+)", header)
    bounds = re.findall(r"#define (HALFHASH_\w*MEMORY\w*\(.*?\))", text)
    yield from (f"C #define {macro}" for macro in limits + bounds)
    yield from (f"C {struct}" for struct in re.findall(r"struct halfhash_(?!model)\w+ {.*?}", code))


def command_facts():
    root = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        prefix = f"$ halfhash {name}".strip()
        yield prefix
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for position, p in enumerate(arguments):
            number = "several" if p.nargs == -1 else "one"
            yield f"{prefix} {'requires' if p.required else 'takes'} {number} at {position}"
        options = [p for p in command.params if p not in arguments]
        yield f"{prefix} requires ({', '.join(p.opts[0] for p in options if p.required)})"
        for p in options:
            yield from (f"{prefix} {flag}" for flag in (*p.opts, *p.secondary_opts))
            if p.default is not None:
                yield f"{prefix} has {p.opts[0]}={p.default}"


def surface():
    return sorted({*python_facts(), *fitted_facts(), *c_facts(), *command_facts()})


def test_nothing_that_was_released_is_gone_or_changed():
    promised = Path(__file__).with_name("public_surface.txt").read_text().splitlines()
    assert promised
    assert sorted(set(promised) - set(surface())) == []


if __name__ == "__main__":
    print(*surface(), sep="\n")
