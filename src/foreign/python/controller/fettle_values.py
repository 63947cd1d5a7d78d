"""Values as JSON that keeps their types. Every object in it is a tag with its content; values.ts is the other side."""

import base64
import datetime
from collections.abc import Iterable, Mapping

_CLOCK = ("year", "month", "day", "hour", "minute", "second", "microsecond")
# Their objects stand for their text. A network is not to be taken for the list of its addresses.
_AS_TEXT = ("decimal", "ipaddress", "netaddr", "pathlib", "uuid")


class UndefinedValue(Exception): ...


class Source:
    """Text that the controller is to take for a template. Every other string is data."""

    def __init__(self, text):
        self.text = text


class Undefined:
    """Stands, inside a list or dict, for what could not be rendered. It fails only a plugin that uses it."""

    def __init__(self, reason):
        self._reason = reason

    def _fail(self, *args):
        raise UndefinedValue(self._reason)

    __str__ = __repr__ = __bool__ = __iter__ = __len__ = __eq__ = __lt__ = __gt__ = __hash__ = _fail
    __getitem__ = __add__ = __radd__ = __int__ = __float__ = _fail

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        self._fail()


def _datetime(fields):
    *clock, offset = fields
    zone = None if offset is None else datetime.timezone(datetime.timedelta(seconds=offset))
    return datetime.datetime(*clock, tzinfo=zone)


READERS = {
    "dict": dict,
    "tuple": tuple,
    "bytes": base64.b64decode,
    "date": lambda fields: datetime.date(*fields),
    "datetime": _datetime,
    "timedelta": lambda microseconds: datetime.timedelta(microseconds=microseconds),
    "undefined": Undefined,
    "template": str,
    "text": str,
}


def untag(tagged):
    ((tag, content),) = tagged.items()
    return READERS[tag](content)


def tag(value):
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Source):
        return {"template": value.text}
    if type(value).__name__ in ("EncryptedString", "AnsibleVaultEncryptedUnicode"):
        return str(value)
    if isinstance(value, Mapping):
        return {"dict": [[tag(key), tag(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [tag(item) for item in value]}
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, datetime.datetime):
        offset = value.utcoffset()
        seconds = None if offset is None else int(offset.total_seconds())
        return {"datetime": [getattr(value, name) for name in _CLOCK] + [seconds]}
    if isinstance(value, datetime.date):
        return {"date": [value.year, value.month, value.day]}
    if isinstance(value, datetime.timedelta):
        return {"timedelta": value // datetime.timedelta(microseconds=1)}
    if isinstance(value, datetime.time) or type(value).__module__.partition(".")[0] in _AS_TEXT:
        return str(value)
    if isinstance(value, Iterable):
        return [tag(item) for item in value]
    kind = type(value).__name__
    raise TypeError("a template cannot hold a value of type %s; convert it, with str() for example" % kind)
