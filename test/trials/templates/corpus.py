"""Lists every template in the installed collections, and whether Jinja2 parses it: .j2 files, and strings in YAML."""

import json
import pathlib
import sys

import ansible_collections
import jinja2
import yaml

CONDITIONALS = {"when", "failed_when", "changed_when", "until", "that"}
environment = jinja2.Environment(trim_blocks=True)
found = {}


def add(kind, source):
    if (kind, source) in found:
        return
    try:
        environment.parse("{{ %s }}" % source if kind == "expression" else source)
        found[kind, source] = True
    except jinja2.TemplateSyntaxError:
        found[kind, source] = False


def visit(node, conditional=False):
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            visit(value, isinstance(key.value, str) and key.value in CONDITIONALS)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            visit(item, conditional)
    elif "{{" in node.value or "{%" in node.value:
        add("template", node.value)
    elif conditional and node.value.strip():
        add("expression", node.value)


for path in pathlib.Path(list(ansible_collections.__path__)[0]).rglob("*"):
    try:
        if path.suffix == ".j2" and not path.read_text().startswith("#jinja2:"):
            add("file", path.read_text())
        elif path.suffix == ".j2":
            found["file", path.read_text()] = True
        elif path.suffix in (".yml", ".yaml"):
            for document in yaml.compose_all(path.read_text(), yaml.CSafeLoader):
                visit(document)
    except (OSError, UnicodeError, RecursionError, yaml.YAMLError):
        pass

json.dump([{"kind": kind, "source": source, "parses": parses} for (kind, source), parses in found.items()], sys.stdout)
