"""Which text may be rendered. Since 2.19 Ansible marks the text that may; before, it marked the text that may not."""

from collections.abc import Mapping
from typing import Any

from ansible import template
from fettle_values import Source

MARKS_TEMPLATES = hasattr(template, "trust_as_template")


def as_template(text):
    return template.trust_as_template(text) if MARKS_TEMPLATES else text


def as_data(value) -> Any:
    if MARKS_TEMPLATES:
        return value
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(value)


def is_trusted(text):
    return template.is_trusted_as_template(text) if MARKS_TEMPLATES else not hasattr(text, "__UNSAFE__")


def with_templates(value) -> Any:
    """The value for the controller, in which the text that Ansible would render is a template."""
    if isinstance(value, str):
        return Source(value) if "{" in value and is_trusted(value) else value
    if isinstance(value, Mapping):
        return {key: with_templates(item) for key, item in value.items()}
    return [with_templates(item) for item in value] if isinstance(value, list) else value


def with_marked_templates(value):
    """The same for text from outside the project, where only an explicit mark makes a template."""
    return with_templates(value) if MARKS_TEMPLATES else value
