"""Conversions to the types of options, and the rules between options. Each raises TypeError."""

import ast
import decimal
import json
import os
import shlex

from ansible.module_utils.common.text.converters import jsonify, to_text
from ansible.module_utils.common.text.formatters import human_to_bytes
from ansible.module_utils.parsing.convert_bool import boolean


def _names(terms):
    return [terms] if isinstance(terms, str) else list(terms)


def _fail(message, options_context):
    raise TypeError(message + (" found in " + " -> ".join(options_context) if options_context else ""))


def count_terms(terms, parameters):
    return len(set(_names(terms)) & set(parameters))


def check_mutually_exclusive(terms, parameters, options_context=None):
    clashes = ["|".join(group) for group in terms or [] if count_terms(group, parameters) > 1]
    if clashes:
        _fail("parameters are mutually exclusive: " + ", ".join(clashes), options_context)
    return []


def check_required_one_of(terms, parameters, options_context=None):
    for group in terms or []:
        if not count_terms(group, parameters):
            _fail("one of the following is required: " + ", ".join(group), options_context)
    return []


def check_required_together(terms, parameters, options_context=None):
    for group in terms or []:
        if 0 < count_terms(group, parameters) < len(set(group)):
            _fail("parameters are required together: " + ", ".join(group), options_context)
    return []


def check_required_by(requirements, parameters, options_context=None):
    for name, needed in (requirements or {}).items():
        missing = [other for other in _names(needed) if parameters.get(other) is None]
        if missing and parameters.get(name) is not None:
            _fail("missing parameter(s) required by '%s': %s" % (name, ", ".join(missing)), options_context)
    return {}


def check_required_arguments(argument_spec, parameters, options_context=None):
    specs = argument_spec or {}
    missing = sorted(name for name, spec in specs.items() if spec.get("required") and name not in parameters)
    if missing:
        _fail("missing required arguments: " + ", ".join(missing), options_context)
    return []


def check_required_if(requirements, parameters, options_context=None):
    for name, value, needed, *rest in requirements or []:
        one_is_enough = bool(rest and rest[0])
        missing = [other for other in needed if other not in parameters]
        is_met = not missing or (one_is_enough and len(missing) < len(needed))
        if name in parameters and parameters[name] == value and not is_met:
            words = name, value, "any" if one_is_enough else "all", ", ".join(missing)
            _fail("%s is %s but %s of the following are missing: %s" % words, options_context)
    return []


def check_missing_parameters(parameters, required_parameters=None):
    missing = [name for name in required_parameters or [] if not parameters.get(name)]
    if missing:
        _fail("missing required arguments: " + ", ".join(missing), None)
    return []


def _cannot(value, wanted):
    return TypeError("%s cannot be converted to %s" % (type(value), wanted))


def check_type_str(value, allow_conversion=True, param=None, prefix=""):
    if not isinstance(value, str) and not allow_conversion:
        raise _cannot(value, "a string")
    return "" if value is None else to_text(value)


def check_type_list(value):
    if isinstance(value, list):
        return value
    if isinstance(value, (str, int, float)):
        return str(value).split(",")
    raise _cannot(value, "a list")


def check_type_dict(value):
    if isinstance(value, dict):
        return value
    if not isinstance(value, str):
        raise _cannot(value, "a dict")
    for parse in (json.loads, ast.literal_eval) if value.startswith("{") else (_parse_pairs,):
        try:
            parsed = parse(value)
        except (ValueError, SyntaxError):
            continue
        if isinstance(parsed, dict):
            return parsed
    raise TypeError("dictionary requested, could not parse JSON or key=value")


def _parse_pairs(text):
    words = shlex.shlex(text, posix=True)
    words.whitespace, words.whitespace_split, words.commenters = ", ", True, ""
    return dict(word.split("=", 1) for word in words) or None


def check_type_bool(value):
    if isinstance(value, (str, int, float)):
        return boolean(value)
    raise _cannot(value, "a bool")


def check_type_int(value):
    if isinstance(value, int):
        return value
    try:
        if isinstance(value, (str, float)) and decimal.Decimal(value) == int(decimal.Decimal(value)):
            return int(decimal.Decimal(value))
    except (ArithmeticError, ValueError):
        pass
    raise TypeError('"%r" cannot be converted to an int' % (value,))


def check_type_float(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        raise _cannot(value, "a float") from None


def check_type_path(value):
    return os.path.expanduser(os.path.expandvars(check_type_str(value)))


def check_type_raw(value):
    return value


def check_type_bytes(value):
    try:
        return human_to_bytes(value)
    except ValueError:
        raise _cannot(value, "a Byte value") from None


def check_type_bits(value):
    try:
        return human_to_bytes(value, isbits=True)
    except ValueError:
        raise _cannot(value, "a Bit value") from None


def check_type_jsonarg(value):
    if isinstance(value, (str, bytes)):
        return value.strip()
    if isinstance(value, (list, tuple, dict)):
        return jsonify(value)
    raise _cannot(value, "a json string")
