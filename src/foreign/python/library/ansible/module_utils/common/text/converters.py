import datetime
import json
from collections.abc import Mapping, Set

_SURROGATE_MODES = (None, "surrogate_or_strict", "surrogate_or_replace", "surrogate_then_replace")


def _stand_in(obj, nonstring):
    if nonstring == "simplerepr":
        return str(obj)
    if nonstring == "empty":
        return ""
    raise TypeError("obj must be a string type" if nonstring == "strict" else "nonstring cannot be %r" % nonstring)


def to_bytes(obj, encoding="utf-8", errors=None, nonstring="simplerepr"):
    if isinstance(obj, bytes) or (nonstring == "passthru" and not isinstance(obj, str)):
        return obj
    text = obj if isinstance(obj, str) else _stand_in(obj, nonstring)
    try:
        return text.encode(encoding, "surrogateescape" if errors in _SURROGATE_MODES else errors)
    except UnicodeEncodeError:
        if errors not in (None, "surrogate_then_replace"):
            raise
        return text.encode(encoding, "replace")


def to_text(obj, encoding="utf-8", errors=None, nonstring="simplerepr"):
    if isinstance(obj, bytes):
        return obj.decode(encoding, "surrogateescape" if errors in _SURROGATE_MODES else errors)
    return obj if isinstance(obj, str) or nonstring == "passthru" else _stand_in(obj, nonstring)


to_native = to_text


def _convert_strings(value, convert):
    if isinstance(value, Mapping):
        return {_convert_strings(key, convert): _convert_strings(item, convert) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [_convert_strings(item, convert) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return convert(value) if isinstance(value, (str, bytes)) else value


def container_to_bytes(d, encoding="utf-8", errors="surrogate_or_strict"):
    return _convert_strings(d, lambda text: to_bytes(text, encoding, errors))


def container_to_text(d, encoding="utf-8", errors="surrogate_or_strict"):
    return _convert_strings(d, lambda text: to_text(text, encoding, errors))


def _as_json(value):
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, Set):
        return container_to_text(list(value))
    raise TypeError("a value of type %s cannot be written as JSON" % type(value).__name__)


def jsonify(data, **kwargs):
    return json.dumps(container_to_text(data), default=_as_json, **kwargs)
