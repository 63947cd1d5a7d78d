import copy
from collections.abc import Mapping

from ansible.module_utils.common import validation
from ansible.module_utils.common.parameters import DEFAULT_TYPE_VALIDATORS, remove_values
from ansible.module_utils.common.text.converters import to_text
from ansible.module_utils.errors import AnsibleFallbackNotFound, UnsupportedError
from ansible.module_utils.errors import AnsibleValidationError, AnsibleValidationErrorMultiple
from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE, BOOLEANS_TRUE

_LATE_RULES = ("required_together", "required_one_of", "required_if", "required_by")


class ValidationResult:
    def __init__(self, parameters):
        self.validated_parameters = copy.deepcopy(parameters)
        self.errors = AnsibleValidationErrorMultiple()
        self.unsupported_parameters = set()
        self._no_log_values = set()
        self._warnings = []
        self._deprecations = []

    @property
    def error_messages(self):
        return self.errors.messages


class ArgumentSpecValidator:
    def __init__(
        self,
        argument_spec,
        mutually_exclusive=None,
        required_together=None,
        required_one_of=None,
        required_if=None,
        required_by=None,
    ):
        self.argument_spec = argument_spec
        self._rules = {"mutually_exclusive": mutually_exclusive}
        self._rules.update(zip(_LATE_RULES, (required_together, required_one_of, required_if, required_by)))

    def validate(self, parameters, *args, **kwargs):
        result = ValidationResult(parameters)
        unknown = []
        _Level(self.argument_spec, self._rules, result.validated_parameters, [], result, unknown).validate()
        if unknown:
            result.unsupported_parameters = {name for name, _ in unknown}
            names = ", ".join(sorted(result.unsupported_parameters))
            result.errors.append(UnsupportedError("%s. Supported parameters include: %s." % (names, unknown[0][1])))
        for error in result.errors:
            error.args = (remove_values(error.msg, result._no_log_values),)
        return result


class _Level:
    """One dict of options, which is checked and completed in place."""

    def __init__(self, specs, rules, values, path, result, unknown):
        self.specs, self.rules, self.values, self.path = specs, rules, values, path
        self.result, self.unknown = result, unknown
        self.where = " found in " + " -> ".join(path) if path else ""

    def validate(self):
        self.note_unknown()
        self.each(self.apply_fallback, self.apply_aliases, self.note_deprecation)
        self.check(validation.check_mutually_exclusive, self.rules.get("mutually_exclusive"))
        self.each(self.apply_default, self.note_secrets)
        if self.check(validation.check_required_arguments, self.specs):
            self.each(self.convert, self.note_secrets, self.check_choices)
        for rule in _LATE_RULES:
            self.check(getattr(validation, "check_" + rule), self.rules.get(rule))
        for name in self.specs:
            self.values.setdefault(name, None)
        self.each(self.descend)

    def each(self, *steps):
        for step in steps:
            for name, spec in self.specs.items():
                step(name, spec)

    def fail(self, message):
        self.result.errors.append(AnsibleValidationError(message))

    def check(self, rule, terms):
        try:
            rule(terms, self.values, self.path)
        except TypeError as error:
            return self.fail(str(error))
        return True

    def note_unknown(self):
        aliases = sorted(alias for spec in self.specs.values() for alias in spec.get("aliases") or [])
        supported = ", ".join(sorted(self.specs)) + (" (%s)" % ", ".join(aliases) if aliases else "")
        for name in self.values:
            if name not in self.specs and name not in aliases:
                self.unknown.append((".".join(self.path + [str(name)]), supported))

    def apply_fallback(self, name, spec):
        if not spec.get("fallback") or validation.count_terms([name, *(spec.get("aliases") or [])], self.values):
            return
        find, *extras = spec["fallback"]
        args = next((extra for extra in extras if not isinstance(extra, dict)), [])
        kwargs = next((extra for extra in extras if isinstance(extra, dict)), {})
        try:
            self.values[name] = find(*args, **kwargs)
        except AnsibleFallbackNotFound:
            pass

    def apply_aliases(self, name, spec):
        if spec.get("required") and spec.get("default") is not None:
            self.fail("internal error: required and default are mutually exclusive for %s" % name)
        for alias in spec.get("aliases") or []:
            if alias in self.values:
                if name in self.values:
                    self.result._warnings.append("Both option %s and its alias %s are set." % (name, alias))
                self.values[name] = self.values[alias]

    def note_deprecation(self, name, spec):
        def note(kind, given, version, date, collection_name):
            if given in self.values and (version or date):
                message = "%s '%s' is deprecated. See the module docs for more information" % (kind, given)
                details = dict(msg=message, version=version, date=date, collection_name=collection_name)
                self.result._deprecations.append(details)

        note("Param", name, *map(spec.get, ("removed_in_version", "removed_at_date", "removed_from_collection")))
        for alias in spec.get("deprecated_aliases") or []:
            note("Alias", *map(alias.get, ("name", "version", "date", "collection_name")))

    def apply_default(self, name, spec):
        if spec.get("default") is not None:
            self.values.setdefault(name, copy.deepcopy(spec["default"]))

    def note_secrets(self, name, spec):
        if spec.get("no_log") and self.values.get(name):
            self.result._no_log_values.update(_strings_in(self.values[name]))

    def convert(self, name, spec):
        may_be_null = not spec.get("required") and spec.get("default") is None
        if name not in self.values or (self.values[name] is None and may_be_null):
            return
        value = self.converted(self.values[name], spec.get("type"), "argument '%s'" % name)
        if spec.get("elements") and isinstance(value, list):
            value = [self.converted(item, spec["elements"], "Elements value for option '%s'" % name) for item in value]
        self.values[name] = value

    def converted(self, value, wanted, subject):
        convert = wanted if callable(wanted) else DEFAULT_TYPE_VALIDATORS[wanted or "str"]
        try:
            return convert(value)
        except (TypeError, ValueError) as error:
            where = " found in '%s'." % " -> ".join(self.path) if self.path else ""
            words = subject, type(value).__name__, where, getattr(wanted, "__name__", wanted), error
            self.fail("%s is of type %s%s and we were unable to convert to %s: %s" % words)
            return value

    def check_choices(self, name, spec):
        if spec.get("choices") is None or name not in self.values:
            return
        choices, value = list(spec["choices"]), self.values[name]
        listed = ", ".join(map(to_text, choices))
        if isinstance(value, list):
            strangers = ", ".join(to_text(item) for item in value if item not in choices)
            if strangers:
                words = name, listed, strangers, self.where
                self.fail("value of %s must be one or more of: %s. Got no match for: %s%s" % words)
        elif value not in choices:
            # YAML made a boolean of a choice such as `yes`, and the conversion made "True" of that.
            spellings = BOOLEANS_TRUE if value == "True" else BOOLEANS_FALSE if value == "False" else frozenset()
            meant = spellings.intersection(choices) if spellings else ()
            if len(meant) == 1:
                (self.values[name],) = meant
            else:
                self.fail("value of %s must be one of: %s, got: %s%s" % (name, listed, value, self.where))

    def descend(self, name, spec):
        if spec.get("options") is None or "dict" not in (spec.get("type"), spec.get("elements")):
            return
        if self.values[name] is None and spec.get("apply_defaults") and spec.get("type") == "dict":
            self.values[name] = {}
        value = self.values[name]
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                _Level(spec["options"], spec, item, self.path + [name], self.result, self.unknown).validate()


def _strings_in(value):
    if isinstance(value, (Mapping, list, tuple)):
        items = value.values() if isinstance(value, Mapping) else value
        return [text for item in items for text in _strings_in(item)]
    return [] if value is None or value == "" or isinstance(value, bool) else [to_text(value)]
