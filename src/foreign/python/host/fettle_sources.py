"""Imports from the sources that the controller has sent. None of them is ever on the host's disk."""

import importlib.machinery
import importlib.util
import os
import sys
import warnings

OWN_PACKAGES = ("ansible", "ansible_collections")

# Slow to import, and the same whenever and in whatever environment they are imported.
SAFE_TO_KEEP = frozenset(
    """
    argparse ast base64 bz2 calendar collections configparser contextlib copy csv dataclasses datetime decimal difflib
    email email.message email.mime.application email.mime.multipart email.mime.nonmultipart email.parser email.policy
    email.utils enum filecmp fnmatch functools glob gzip hashlib hmac http.client http.cookiejar inspect ipaddress
    logging lzma mimetypes netrc pathlib platform re shlex shutil socket ssl string subprocess tarfile tempfile textwrap
    traceback typing urllib.error urllib.parse urllib.request uuid xml.dom.minidom xml.etree.ElementTree zipfile
""".split()
)


class Source:
    """One file, and its loader."""

    def __init__(self, path, text, is_package):
        self.path = path
        self.data = text.encode("utf-8", "surrogateescape")
        self.is_package = is_package
        try:
            self.code = self.compile()
        except (SyntaxError, ValueError):
            self.code = None  # It matters only to a task that imports it.

    def compile(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compile(self.data, self.path, "exec", dont_inherit=True)

    def get_code(self, name):
        return self.code or self.compile()

    def get_source(self, name):
        return importlib.util.decode_source(self.data)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(self.get_code(module.__name__), vars(module))


class Sources:
    def __init__(self):
        self.by_name = {}
        sys.meta_path.insert(0, self)

    def add(self, sent):
        for name, path, text, is_package in sent:
            self.by_name[name] = Source(path, text, is_package)

    def find_spec(self, name, path=None, target=None):
        source = self.by_name.get(name)
        if source is None:
            return None
        spec = importlib.machinery.ModuleSpec(name, source, origin=source.path, is_package=source.is_package)
        spec.has_location = True
        return spec


def preload(names):
    """Imports what later tasks can share. A failure is left for the task to meet."""
    for name in names:
        if name not in sys.modules and (name.startswith(OWN_PACKAGES) or is_safe_to_keep(name)):
            try:
                importlib.import_module(name)
            except (Exception, SystemExit):
                pass


def is_safe_to_keep(name):
    if name not in SAFE_TO_KEEP:
        return False
    spec = importlib.machinery.PathFinder.find_spec(name.partition(".")[0])
    return bool(spec and spec.origin and spec.origin.startswith(os.path.dirname(os.__file__)))
