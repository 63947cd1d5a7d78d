import importlib
import os
import sys

from ansible.errors import AnsibleOptionsError
from ansible.module_utils.common.parameters import DEFAULT_TYPE_VALIDATORS
from fettle_bridge import ask

_TYPES = {
    "string": "str",
    "integer": "int",
    "boolean": "bool",
    "dictionary": "dict",
    "pathspec": "list",
    "pathlist": "list",
}


class AnsiblePlugin:
    _options = None

    def set_options(self, task_keys=None, var_options=None, direct=None):
        """Takes the options that the plugin's DOCUMENTATION declares."""
        specs = _option_specs(getattr(sys.modules[type(self).__module__], "DOCUMENTATION", ""))
        self._options = {name: _option(name, spec, direct or {}, var_options) for name, spec in specs.items()}

    def get_options(self, hostvars=None):
        if self._options is None:
            self.set_options(var_options=hostvars)
        assert self._options is not None
        return self._options

    def get_option(self, option, hostvars=None):
        return self.get_options(hostvars)[option]

    def has_option(self, option):
        return option in self.get_options()

    def set_option(self, option, value):
        self.get_options()[option] = value


def _option_specs(text):
    """A plugin's own options, over those of the collections' documentation fragments that it names."""
    documentation = ask("yaml", text) or {}
    fragments = documentation.get("extends_documentation_fragment") or []
    specs = {}
    for source in [*map(_fragment, [fragments] if isinstance(fragments, str) else fragments), documentation]:
        for name, spec in (source.get("options") or {}).items():
            specs[name] = {**specs.get(name, {}), **spec}
    return specs


def _fragment(name):
    parts = name.split(".")
    if len(parts) < 3 or parts[:2] == ["ansible", "builtin"]:
        return {}
    holder = importlib.import_module("ansible_collections.%s.%s.plugins.doc_fragments.%s" % tuple(parts[:3]))
    return ask("yaml", getattr(holder.ModuleDocFragment(), parts[3].upper() if parts[3:] else "DOCUMENTATION")) or {}


def _candidates(name, spec, direct, variables):
    """Strongest first. Within one kind of source, the last that is listed wins."""
    yield from map(direct.get, [name, *spec.get("aliases", [])])
    if variables is not None:
        yield from (variables.get(entry["name"]) for entry in reversed(spec.get("vars", [])))
    for entry in reversed(spec.get("env", [])):
        yield os.environ.get(entry["name"])
    for entry in reversed(spec.get("ini", [])):
        yield ask("setting", "%s.%s" % (entry["section"], entry["key"]))
    yield spec.get("default")


def _option(name, spec, direct, variables):
    value = next((value for value in _candidates(name, spec, direct, variables) if value is not None), None)
    if value is None:
        if spec.get("required") and not name.startswith("_"):
            raise AnsibleOptionsError("the option %s is required" % name)
        return None
    declared: str = spec.get("type", "raw")
    kind = _TYPES.get(declared, declared)
    if kind == "list" and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    value = DEFAULT_TYPE_VALIDATORS.get(kind, lambda given: given)(value)
    choices = spec.get("choices")
    if choices and any(item not in choices for item in (value if isinstance(value, list) else [value])):
        raise AnsibleOptionsError("the option %s must be one of: %s" % (name, ", ".join(map(str, choices))))
    return value
