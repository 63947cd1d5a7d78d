import os
import sys

from ansible.errors import AnsibleOptionsError
from ansible.module_utils.common.parameters import DEFAULT_TYPE_VALIDATORS
from ansible.utils.display import Display
from fettle_bridge import ask

_TYPES = {
    "string": "str",
    "integer": "int",
    "boolean": "bool",
    "dictionary": "dict",
    "pathspec": "list",
    "pathlist": "list",
}


class LookupBase:
    def __init__(self, loader=None, templar=None, **kwargs):
        self._loader, self._templar, self._display = loader, templar, Display()
        self._options = None

    def get_basedir(self, variables):
        return variables.get("role_path") or self._loader.get_basedir()

    def find_file_in_search_path(self, myvars, subdir, needle, ignore_missing=False):
        path = ask("find", [subdir, needle])
        if path is None and not ignore_missing:
            self._display.warning("Unable to find '%s' in expected paths" % needle)
        return path

    @staticmethod
    def _flatten(terms):
        return [item for term in terms for item in (term if isinstance(term, (list, tuple)) else [term])]

    def set_options(self, task_keys=None, var_options=None, direct=None):
        """Takes the options that the plugin's DOCUMENTATION declares."""
        documentation = ask("yaml", getattr(sys.modules[type(self).__module__], "DOCUMENTATION", "")) or {}
        specs = documentation.get("options") or {}
        self._options = {name: _option(name, spec, direct or {}, var_options) for name, spec in specs.items()}

    def get_options(self, hostvars=None):
        if self._options is None:
            self.set_options(var_options=hostvars)
        return self._options

    def get_option(self, option, hostvars=None):
        return self.get_options(hostvars)[option]

    def has_option(self, option):
        return option in self.get_options()

    def set_option(self, option, value):
        self.get_options()[option] = value


def _candidates(name, spec, direct, variables):
    """Strongest first. Within one kind of source, the last that is listed wins."""
    yield from map(direct.get, [name, *spec.get("aliases", [])])
    for entry in reversed(spec.get("vars", [])) if variables is not None else ():
        yield variables.get(entry["name"])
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
    kind = _TYPES.get(spec.get("type"), spec.get("type"))
    if kind == "list" and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    value = DEFAULT_TYPE_VALIDATORS.get(kind, lambda given: given)(value)
    choices = spec.get("choices")
    if choices and any(item not in choices for item in (value if isinstance(value, list) else [value])):
        raise AnsibleOptionsError("the option %s must be one of: %s" % (name, ", ".join(map(str, choices))))
    return value
