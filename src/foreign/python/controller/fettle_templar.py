"""The variables and templates of the caller, which stay on the controller and are fetched as they are used."""

import copy
import sys
from collections.abc import Mapping
from typing import Optional

from fettle_bridge import ask


class Variables(dict):
    """A dict, since plugins check for one. It holds only what has been read or set."""

    # Whose they are, in `hostvars`.
    host: Optional[str] = None

    def __missing__(self, name):
        if name in ("hostvars", "vars") and self.host is None:
            value = self[name] = HostVariables() if name == "hostvars" else self.copy()
            return value
        for value in ask("variable", [self.host, name]):
            self[name] = value
            return value
        raise KeyError(name)

    def __contains__(self, name):
        return super().__contains__(name) or ask("has", [self.host, name])

    def __iter__(self):
        return iter(dict.fromkeys([*ask("names", [self.host]), *super().__iter__()]))

    def __len__(self):
        return sum(1 for _ in self)

    def __bool__(self):
        return True

    def own(self):
        return {name: value for name, value in dict.items(self) if not isinstance(value, (HostVariables, Variables))}

    def holding(self, values):
        other = Variables(values)
        other.host = self.host
        return other

    def copy(self):
        return self.holding(dict.items(self))

    def __deepcopy__(self, memo):
        return self.holding(copy.deepcopy(self.own(), memo))

    def __or__(self, other):
        return self.holding({**self.own(), **(other.own() if isinstance(other, Variables) else other)})

    def __ror__(self, other):
        return self.holding({**{name: item for name, item in other.items() if name not in self}, **self.own()})

    __copy__ = copy
    # dict's own methods would see only what has been fetched.
    get = resolve = Mapping.get  # pyright: ignore[reportAssignmentType]
    keys, items, values = Mapping.keys, Mapping.items, Mapping.values  # pyright: ignore[reportAssignmentType]


class HostVariables(Mapping):
    def __getitem__(self, host):
        if not ask("host", host):
            raise KeyError(host)
        variables = Variables()
        variables.host = host
        return variables

    def __iter__(self):
        return iter(ask("hosts"))

    def __len__(self):
        return len(ask("hosts"))


class Templar:
    """For lookups that run without ansible-core."""

    def __init__(self, variables):
        self.available_variables = variables

    @property
    def _available_variables(self):
        return self.available_variables

    def copy_with_new_env(self, available_variables=None, **options):
        for name in options:
            raise TypeError("fettle's templar has no option %s" % name)
        return Templar(self.available_variables if available_variables is None else available_variables)

    def is_template(self, data):
        return isinstance(data, str) and any(marker in data for marker in ("{{", "{%", "{#"))

    def template(self, variable, **options):
        if isinstance(variable, Mapping):
            return {key: self.template(item) for key, item in variable.items()}
        if isinstance(variable, (list, tuple)):
            return [self.template(item) for item in variable]
        if not self.is_template(variable):
            return variable
        is_trusted = getattr(sys.modules.get("ansible.template"), "is_trusted_as_template", lambda text: False)
        given = self.available_variables
        return ask("template", [variable, is_trusted(variable), given.own() if isinstance(given, Variables) else given])
