import os
from collections.abc import Mapping, Set

from ansible.module_utils.common import validation
from ansible.module_utils.common.text.converters import to_text
from ansible.module_utils.errors import AnsibleFallbackNotFound

_HIDDEN = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

DEFAULT_TYPE_VALIDATORS = {
    name: getattr(validation, "check_type_" + name)
    for name in "str list dict bool int float path raw jsonarg bytes bits".split()
}
DEFAULT_TYPE_VALIDATORS["json"] = validation.check_type_jsonarg


def env_fallback(*args, **kwargs):
    for name in args:
        if name in os.environ:
            return os.environ[name]
    raise AnsibleFallbackNotFound


def _masked(text, secrets):
    if text in secrets:
        return _HIDDEN
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "********")
    return text


def remove_values(value, no_log_strings):
    """A copy of the value with the secrets masked. Keys are left alone."""
    secrets = [to_text(secret) for secret in no_log_strings]
    if isinstance(value, (str, bytes)):
        return _masked(to_text(value), secrets)
    if isinstance(value, Mapping):
        return {key: remove_values(item, secrets) for key, item in value.items()}
    if isinstance(value, (list, tuple, Set)):
        return [remove_values(item, secrets) for item in value]
    is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
    return _HIDDEN if is_number and any(secret in str(value) for secret in secrets) else value


def sanitize_keys(obj, no_log_strings, ignore_keys=frozenset()):
    """A copy of the value with the secrets masked in its keys."""

    def clean(key):
        return key if key in ignore_keys or str(key).startswith("_ansible") else remove_values(key, no_log_strings)

    if isinstance(obj, Mapping):
        return {clean(key): sanitize_keys(item, no_log_strings, ignore_keys) for key, item in obj.items()}
    return [sanitize_keys(item, no_log_strings, ignore_keys) for item in obj] if isinstance(obj, (list, tuple)) else obj
