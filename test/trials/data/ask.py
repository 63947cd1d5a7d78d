"""Answers a JSON list of questions on standard input with Python's repr of each result, or null where it fails."""

import ast
import fnmatch
import json
import re
import shlex
import sys

from ansible.parsing.dataloader import DataLoader
from ansible.parsing.splitter import parse_kv
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template

init_plugin_loader()
loader = DataLoader()


def render(expression, variables):
    template = trust_as_template("{%% set result = %s %%}{{ [result] | string }}" % expression)
    return Templar(loader=loader, variables=json.loads(variables)).template(template)


def regex(pattern, text):
    compiled = re.compile(pattern)
    found = compiled.search(text)
    return [
        compiled.sub(r"<\g<0>>", text),
        found and found.group(),
        bool(compiled.match(text)),
        bool(compiled.fullmatch(text)),
    ]


KINDS = {
    "render": render,
    "regex": regex,
    "yaml": loader.load,
    "key-value": lambda text: sorted(parse_kv(text).items()),
    "command": lambda text: sorted(parse_kv(text, check_raw=True).items()),
    "shlex": lambda text, comments: shlex.split(text, comments),
    "fnmatch": fnmatch.fnmatchcase,
    "literal": ast.literal_eval,
    "json": json.loads,
}


def answer(kind, args):
    try:
        return repr(KINDS[kind](*args))
    except Exception:
        return None


json.dump([answer(kind, args) for kind, *args in json.load(sys.stdin)], sys.stdout)
