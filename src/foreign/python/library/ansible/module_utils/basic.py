"""AnsibleModule. Older modules import * from here, and count on the standard modules that come with it."""
# ruff: noqa: E401, F401

import atexit, copy, datetime, errno, fcntl, grp, hashlib, json, locale, os, platform, pwd, re, select, shlex, shutil
import signal, stat, subprocess, sys, syslog, tempfile, time, traceback, types
from collections.abc import KeysView, Mapping, MutableMapping, MutableSequence, MutableSet, Sequence, Set
from functools import reduce

from ansible.module_utils._fettle.attributes import Attributes as _Attributes
from ansible.module_utils._fettle.commands import without_url_passwords as _without_url_passwords
from ansible.module_utils._fettle.files import Files as _Files
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.file import is_executable
from ansible.module_utils.common.locale import get_best_parsable_locale
from ansible.module_utils.common.parameters import env_fallback, remove_values, sanitize_keys
from ansible.module_utils.common.process import get_bin_path
from ansible.module_utils.common.sys_info import get_all_subclasses, get_platform_subclass
from ansible.module_utils.common.sys_info import get_distribution, get_distribution_version
from ansible.module_utils.common.text.converters import container_to_bytes as json_dict_unicode_to_bytes
from ansible.module_utils.common.text.converters import container_to_text as json_dict_bytes_to_unicode
from ansible.module_utils.common.text.converters import jsonify, to_bytes, to_native, to_text
from ansible.module_utils.common.text.formatters import SIZE_RANGES, bytes_to_human, human_to_bytes, lenient_lowercase
from ansible.module_utils.common.validation import check_missing_parameters
from ansible.module_utils.common.warnings import deprecate, get_deprecation_messages, get_warning_messages, warn
from ansible.module_utils.errors import AnsibleFallbackNotFound, UnsupportedError
from ansible.module_utils.parsing.convert_bool import BOOLEANS, BOOLEANS_FALSE, BOOLEANS_TRUE, boolean
from ansible.module_utils.pycompat24 import get_exception
from ansible.module_utils.six import PY2, PY3, b, binary_type, integer_types, iteritems, string_types, text_type

_ANSIBLE_ARGS = b""
_LOOKS_LIKE_PASSWORD = re.compile(r"(^|[-_\s])pass([-_\s]?(word|phrase|wrd|wd))?($|[-_\s])", re.IGNORECASE)

AVAILABLE_HASH_ALGORITHMS = {name: getattr(hashlib, name) for name in hashlib.algorithms_guaranteed}
FILE_COMMON_ARGUMENTS = {
    **{name: {"type": "str"} for name in ("owner", "group", "seuser", "serole", "selevel", "setype")},
    "mode": {"type": "raw"},
    "attributes": {"type": "str", "aliases": ["attr"]},
    "unsafe_writes": {"type": "bool", "default": False, "fallback": (env_fallback, ["ANSIBLE_UNSAFE_WRITES"])},
}


def _load_params():
    return json.loads(to_text(_ANSIBLE_ARGS))["ANSIBLE_MODULE_ARGS"]


def get_platform():
    return platform.system()


def load_platform_subclass(cls, *args, **kwargs):
    return object.__new__(get_platform_subclass(cls))


def heuristic_log_sanitize(data, no_log_values=None):
    return remove_values(_without_url_passwords(to_text(data)), no_log_values or ())


def missing_required_lib(library, reason=None, url=None):
    sentences = [
        "Failed to import the required Python library (%s) on %s's Python %s."
        % (library, platform.node(), sys.executable),
        reason and "This is required %s." % reason,
        url and "See %s for more info." % url,
        "Install it there, or set ansible_python_interpreter to a Python that has it.",
    ]
    return " ".join(filter(None, sentences))


class AnsibleModule(_Files, _Attributes):
    def __init__(
        self,
        argument_spec,
        bypass_checks=False,
        no_log=False,
        mutually_exclusive=None,
        required_together=None,
        required_one_of=None,
        add_file_common_args=False,
        supports_check_mode=False,
        required_if=None,
        required_by=None,
        check_invalid_arguments=None,
    ):
        for name, spec in FILE_COMMON_ARGUMENTS.items() if add_file_common_args else ():
            argument_spec.setdefault(name, spec)
        self.argument_spec = argument_spec
        self.supports_check_mode, self.bypass_checks = supports_check_mode, bypass_checks
        self.mutually_exclusive, self.required_together = mutually_exclusive, required_together
        self.required_one_of, self.required_if, self.required_by = required_one_of, required_if, required_by
        self.aliases = {alias: name for name, spec in argument_spec.items() for alias in spec.get("aliases") or []}
        self.cleanup_files, self.run_command_environ_update, self.no_log_values = [], {}, set()
        self._load_params()
        self._take_internal_arguments(self.params)
        self.no_log = self.no_log or no_log
        self._set_locale()
        self._validate()
        if self.check_mode and not supports_check_mode:
            self.exit_json(skipped=True, msg="remote module (%s) does not support check mode" % self._name)
        for name, spec in argument_spec.items():
            if spec.get("no_log") is None and not self.no_log and _LOOKS_LIKE_PASSWORD.search(name):
                self.warn("Module did not set no_log for %s" % name)

    def _load_params(self):
        self.params = _load_params()

    def _set_locale(self):
        try:
            locale.setlocale(locale.LC_ALL, "")
        except locale.Error:
            # The host lacks the locale that the login asked for, and every program would complain of it.
            usable = get_best_parsable_locale(self)
            locale.setlocale(locale.LC_ALL, usable)
            os.environ.update(LANG=usable, LC_ALL=usable, LC_MESSAGES=usable)

    def _validate(self):
        rules = self.mutually_exclusive, self.required_together, self.required_one_of, self.required_if
        validator = ArgumentSpecValidator(self.argument_spec, *rules, self.required_by)
        result = self.validation_result = validator.validate(self.params)
        self.params.update(result.validated_parameters)
        self.no_log_values.update(result._no_log_values)
        for warning in result._warnings:
            warn(warning)
        for deprecation in result._deprecations:
            deprecate(**deprecation)
        for error in result.errors:
            prefix = "Unsupported parameters for (%s) module: " % self._name
            self.fail_json(msg=prefix + error.msg if isinstance(error, UnsupportedError) else error.msg)

    def warn(self, warning, help_text=None):
        warn(warning)

    def deprecate(self, msg, version=None, date=None, collection_name=None, deprecator=None, help_text=None):
        deprecate(msg, version, date, collection_name)

    def debug(self, msg):
        if self._debug:
            self.log("[debug] %s" % msg)

    def log(self, msg, log_args=None):
        if not self.no_log:
            syslog.openlog("ansible-%s" % self._name, 0, getattr(syslog, self._syslog_facility, syslog.LOG_USER))
            text = remove_values(to_text(msg), self.no_log_values)
            syslog.syslog(syslog.LOG_INFO, to_bytes(text).decode("utf-8", "replace").replace("\0", ""))

    def boolean(self, arg):
        try:
            return None if arg is None else boolean(arg)
        except TypeError as error:
            self.fail_json(msg=str(error))

    def jsonify(self, data):
        return jsonify(data)

    def from_json(self, data):
        return json.loads(data)

    def bytes_to_human(self, size):
        return bytes_to_human(size)

    pretty_bytes = bytes_to_human

    def human_to_bytes(self, number, isbits=False):
        return human_to_bytes(number, isbits=isbits)

    is_executable = staticmethod(is_executable)

    def fail_on_missing_params(self, required_params=None):
        try:
            check_missing_parameters(self.params, required_params)
        except TypeError as error:
            self.fail_json(msg=str(error))

    def _report(self, result):
        self.do_cleanup_files()
        self.add_path_info(result)
        result.setdefault("invocation", {"module_args": self.params})
        for key, noted in (("warnings", get_warning_messages()), ("deprecations", get_deprecation_messages())):
            given = result.get(key) or []
            result[key] = list(noted) + (given if isinstance(given, list) else [given])
        print("\n" + jsonify(remove_values(result, self.no_log_values)))
