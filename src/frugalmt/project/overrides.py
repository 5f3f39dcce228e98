"""Building a config: defaults, then the recipe, preset, tuning or base model's bundle, project's file and `--set`."""

import difflib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from frugalmt.errors import InputError
from frugalmt.project.base_model_presets import get_base_model_bundle
from frugalmt.project.config import Config
from frugalmt.project.model_size import SHAPE_KEYS, get_size_bundle
from frugalmt.project.presets import PRESETS, RECIPES
from frugalmt.project.tuning import get_time_budget_bundle, get_tuning_bundle
from frugalmt.settings import Overrides, flatten_settings

_MAX_BYTES = 100_000
_MAX_ALIASES = 20


def build_config(
    saved: Overrides, overrides: Overrides, saved_address: str = "the config", sentence_count: int = 0
) -> Config:
    """Return the validated config. Keys are nested or dotted, as in `fine_tune.dropout`. Values can be strings.

    `sentence_count` is that of the language with less text.
    """
    _validate_settings(flatten_settings(saved), saved_address)
    values = {**flatten_settings(saved), **flatten_settings(overrides)}
    config = _validate_settings(values, "--set")
    # A shape is valid only as a whole, so setting any part of it leaves the other parts to the preset.
    size = get_size_bundle(config, sentence_count) if values.keys().isdisjoint(SHAPE_KEYS) else {}
    return _validate_settings(size | get_time_budget_bundle(config) | values, "--set")


def parse_yaml(data: bytes, name: str) -> Overrides:
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} holds over {_MAX_BYTES:,} bytes, which no settings need.")
    try:
        if sum(isinstance(token, yaml.AliasToken) for token in yaml.scan(data)) > _MAX_ALIASES:
            raise InputError(f"{name} has over {_MAX_ALIASES} aliases. Write the values out.")
        document = yaml.load(data, _Loader)
        if not isinstance(document or {}, dict):
            raise InputError(f"{name} must hold `key: value` lines.")
        flatten_settings(document or {})  # An alias can make a section contain itself.
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply, or holds itself.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: this is not valid YAML: {error.problem}.") from error
    # A value that only looks like a date fails in PyYAML's own conversions.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
    return document or {}


def to_yaml(overrides: Overrides) -> bytes:
    header = "# Settings that differ from the preset and recipe. docs/settings.md lists them all.\n"
    return (header + yaml.safe_dump(_nest_keys(flatten_settings(overrides)), sort_keys=False)).encode()


def _validate_settings(overrides: dict[str, Any], source: str) -> Config:
    values = Config().to_flat_dict()
    sections = {key.rpartition(".")[0] for key in values}
    # A section whose lines are all commented out is empty.
    overrides = {key: value for key, value in overrides.items() if value is not None or key not in sections}
    for key in overrides:
        if key not in values:
            suggestions = [
                valid_key for valid_key in values if valid_key.startswith(f"{key}.") or valid_key.endswith(f".{key}")
            ]
            suggestions = suggestions[:3] or difflib.get_close_matches(key, values, n=1)
            raise InputError(
                f"{source}: unknown key {key}." + (f" Did you mean {' or '.join(suggestions)}?" if suggestions else "")
            )
    for kind, bundles in (("recipe", RECIPES), ("preset", PRESETS)):
        name = str(overrides.get(kind, values[kind]))
        if name not in bundles:
            raise InputError(f"{source}: there is no {kind} {name!r}. Choose from {', '.join(bundles)}.")
        values |= flatten_settings(bundles[name])
    if overrides.get("base_model.name"):
        values |= get_base_model_bundle(name)
    else:
        values |= get_tuning_bundle(str(overrides.get("recipe", values["recipe"])), name)
    values |= {key: None if str(value).lower() in ("null", "none") else value for key, value in overrides.items()}
    try:
        config = _get_config_adapter().validate_python(_nest_keys(values))
    except ValidationError as error:
        first_error = error.errors()[0]
        key, problem = ".".join(map(str, first_error["loc"])), first_error["msg"].removeprefix("Value error, ")
        value_text = f" is {values[key]!r}" if key in values else ""
        raise InputError(f"{source}: {key}{value_text}: {problem[0].lower()}{problem[1:]}.") from error
    for key, value in config.to_flat_dict().items():
        if type(value) is int and re.search(r"\.\d{3}", str(values[key])):
            raise InputError(f"{source}: {key} is {values[key]}. Write a whole number with no separator, as in 50000.")
    return config


def _nest_keys(flat: Mapping[str, object]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, name = key.split(".")
        node = nested
        for section in sections:
            node = node.setdefault(section, {})
        node[name] = value
    return nested


@cache
def _get_config_adapter() -> TypeAdapter[Config]:
    return TypeAdapter(Config)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Reject a duplicate key, with which PyYAML would silently replace the first value."""
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} appears twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)

    def construct_number(self, node: yaml.ScalarNode) -> object:
        """Keep a non-canonical number as a string, as `--set` does. YAML would read 010 as 8, and 50.000 as 50."""
        number = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        return number if str(number) == node.value else node.value


for _kind in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_number)
