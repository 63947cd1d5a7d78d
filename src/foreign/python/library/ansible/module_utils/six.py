"""The names of the six library, as they are on Python 3."""

import importlib
import importlib.machinery
import io
import operator
import sys
import types

PY2, PY3, PY34 = False, True, True
string_types, integer_types, class_types = (str,), (int,), (type,)
text_type, binary_type = str, bytes
MAXSIZE = sys.maxsize
StringIO, BytesIO = io.StringIO, io.BytesIO
unichr, print_, exec_, callable, next = chr, print, exec, callable, next
advance_iterator, iterbytes = next, iter
viewitems, viewkeys, viewvalues = map(operator.methodcaller, ("items", "keys", "values"))
__path__ = []


def iteritems(d):
    return iter(d.items())


def iterkeys(d):
    return iter(d.keys())


def itervalues(d):
    return iter(d.values())


def b(s):
    return s.encode("latin-1")


def u(s):
    return s


def int2byte(number):
    return bytes([number])


def ensure_binary(s, encoding="utf-8", errors="strict"):
    return s.encode(encoding, errors) if isinstance(s, str) else s


def ensure_text(s, encoding="utf-8", errors="strict"):
    return s.decode(encoding, errors) if isinstance(s, bytes) else s


ensure_str = ensure_text
python_2_unicode_compatible = u


def raise_from(value, from_value):
    raise value from from_value


def reraise(tp, value, tb=None):
    raise (tp() if value is None else value).with_traceback(tb)


def with_metaclass(meta, *bases):
    class Placeholder(type):
        def __new__(cls, name, _, namespace):
            return meta(name, bases, namespace)

    return type.__new__(Placeholder, "placeholder", (), {})


def add_metaclass(metaclass):
    def rebuild(cls):
        generated = ["__dict__", "__weakref__", *getattr(cls, "__slots__", ())]
        return metaclass(cls.__name__, cls.__bases__, {k: v for k, v in vars(cls).items() if k not in generated})

    return rebuild


_MOVED_MODULES = {
    **{name: name for name in "builtins configparser copyreg queue reprlib socketserver _thread".split()},
    **{
        name.replace(".", "_"): name
        for name in """
        collections.abc html.entities html.parser http.client http.cookiejar http.cookies urllib.error urllib.parse
        urllib.robotparser xmlrpc.client xmlrpc.server""".split()
    },
    **{"urllib." + name: "urllib." + name for name in "error parse request response robotparser".split()},
    **{"email_mime_" + name: "email.mime." + name for name in "base image multipart nonmultipart text".split()},
    "BaseHTTPServer": "http.server",
    "SimpleHTTPServer": "http.server",
    "cPickle": "pickle",
}
_MOVED_NAMES = {
    **{name: "builtins." + name for name in "filter input map range zip".split()},
    **{name: "collections." + name for name in "UserDict UserList UserString".split()},
    "xrange": "builtins.range",
    "reduce": "functools.reduce",
    "shlex_quote": "shlex.quote",
    "StringIO": "io.StringIO",
    "cStringIO": "io.StringIO",
    "zip_longest": "itertools.zip_longest",
    "filterfalse": "itertools.filterfalse",
    "getcwd": "os.getcwd",
    "getoutput": "subprocess.getoutput",
    "reload_module": "importlib.reload",
    "intern": "sys.intern",
}
_PREFIX = __name__ + ".moves."


class _Moves(types.ModuleType):
    __path__ = []

    def __getattr__(self, name):
        moved = (self.__name__ + "." + name)[len(_PREFIX) :]
        if moved in _MOVED_MODULES:
            return importlib.import_module(_MOVED_MODULES[moved])
        if moved not in _MOVED_NAMES:
            raise AttributeError(name)
        module, attribute = _MOVED_NAMES[moved].split(".")
        return getattr(importlib.import_module(module), attribute)


class _MovesImporter:
    def find_spec(self, name, path=None, target=None):
        is_moved = name.startswith(_PREFIX) and name[len(_PREFIX) :] in _MOVED_MODULES
        # Any object with these methods is a loader, and importlib.abc is slow to import.
        return importlib.machinery.ModuleSpec(name, self) if is_moved else None  # pyright: ignore[reportArgumentType]

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        sys.modules[module.__name__] = importlib.import_module(_MOVED_MODULES[module.__name__[len(_PREFIX) :]])


moves = sys.modules[_PREFIX[:-1]] = _Moves(_PREFIX[:-1])
vars(moves)["urllib"] = sys.modules[_PREFIX + "urllib"] = _Moves(_PREFIX + "urllib")
sys.meta_path.append(_MovesImporter())
