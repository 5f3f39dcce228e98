"""Rounding the numbers of a result, so that its file has no digits of noise."""

import json


def round_floats(value, format_spec):
    """Return a copy of the JSON-compatible `value` with each float rounded by `format_spec`, such as ".2f"."""
    return json.loads(json.dumps(value), parse_float=lambda text: float(format(float(text), format_spec)))
