"""ansible-core's own Templar. Given a task's variables, which stay on the controller, it has the controller render."""

from collections.abc import Mapping
from typing import Any

import jinja2
from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.template import Templar
from fettle_bridge import ask
from fettle_loader import new_loader
from fettle_templar import Variables
from fettle_trust import MARKS_TEMPLATES, as_template, is_trusted, with_templates
from fettle_values import UndefinedValue

# Jinja's names for the options of a template file, and the controller's.
SYNTAX = {
    "trim_blocks": "trimBlocks",
    "lstrip_blocks": "lstripBlocks",
    "newline_sequence": "newlineSequence",
    **{
        "%s_%s_string" % (part, end): part + end.capitalize()
        for part in ("block", "variable", "comment")
        for end in ("start", "end")
    },
}

BARE = Templar(loader=new_loader(), variables={})


def environment_of(templar):
    return getattr(templar, "_engine", templar).environment


def file_options(templar, overrides):
    environment = environment_of(templar)
    usual = getattr(templar, "_overrides", environment)
    given = {**{name: getattr(usual, name) for name in SYNTAX}, **{k: v for k, v in overrides.items() if v is not None}}
    folders = environment.loader.searchpath
    folders = [folders] if isinstance(folders, str) else [folder for folder in folders if isinstance(folder, str)]
    return {"searchPath": folders, **{SYNTAX[name]: given[name] for name in SYNTAX}}


def template(templar, variable, convert_bare=False, *, overrides=None, escape_backslashes=True, **options):
    if isinstance(variable, (Mapping, list, tuple)):
        again: Any = dict(options, overrides=overrides, escape_backslashes=escape_backslashes)
        if isinstance(variable, Mapping):
            return {key: template(templar, item, **again) for key, item in variable.items()}
        return [template(templar, item, **again) for item in variable]
    if not isinstance(variable, str):
        return variable
    if convert_bare and variable.split("|")[0].split(".")[0].split("[")[0].strip() in templar.available_variables:
        return evaluate_expression(templar, variable)
    syntax = file_options(templar, overrides or {})
    if not any(syntax[part + "Start"] in variable for part in ("block", "variable", "comment")):
        return variable
    is_file = overrides or not escape_backslashes or "{%" in variable or "{{" not in variable or "\n" in variable
    question = [variable, is_trusted(variable), own_variables(templar), syntax if is_file else None]
    try:
        return ask("template", question)
    except AnsibleUndefinedVariable:
        if options.get("fail_on_undefined") is False:
            return variable
        raise


def evaluate_expression(templar, expression, *, local_variables=None, **options):
    if not is_trusted(expression):
        raise AnsibleError("an expression that is not trusted cannot be evaluated")
    return ask("expression", [expression, {**own_variables(templar), **with_templates(local_variables or {})}])


def evaluate_conditional(templar, conditional):
    return conditional if isinstance(conditional, bool) else bool(evaluate_expression(templar, conditional))


def engine_template(engine, variable, *, options=None, **rest):
    """Ansible's own template lookup goes past the Templar."""
    overrides = options and {name: getattr(options.overrides, name) for name in SYNTAX}
    return template(Templar._from_template_engine(engine), variable, overrides=overrides)


def own_variables(templar):
    return with_templates(templar.available_variables.own())


def replace(name, ours, owner: Any = Templar):
    if not hasattr(owner, name):
        return
    real = getattr(owner, name)

    def either(templar, *args, **keywords):
        return (ours if isinstance(templar.available_variables, Variables) else real)(templar, *args, **keywords)

    setattr(owner, name, either)


def plain(value):
    """Ansible's lazy lists and dicts, and its undefined values, mean nothing outside their render."""
    if isinstance(value, jinja2.Undefined):
        raise UndefinedValue(value._undefined_message)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def within_render(work):
    """Calls `work` with Ansible's Jinja environment, which since 2.19 can be used only during a render."""
    if not MARKS_TEMPLATES:
        return plain(work(environment_of(BARE)))
    results, errors = [], []

    def call():
        try:
            results.append(plain(work(environment_of(BARE))))
        except Exception as error:
            # Using an undefined value raises an error that carries it.
            source = getattr(error, "source", None)
            errors.append(UndefinedValue(source._undefined_message) if isinstance(source, jinja2.Undefined) else error)

    BARE.evaluate_expression(as_template("call()"), local_variables={"call": call})
    if errors:
        raise errors[0]
    return results[0]


replace("template", template)
replace("do_template", lambda templar, data, *args, **keywords: template(templar, data, **keywords))
replace("evaluate_expression", evaluate_expression)
replace("evaluate_conditional", evaluate_conditional)
if MARKS_TEMPLATES:
    replace("template", engine_template, type(BARE._engine))
    replace("evaluate_expression", evaluate_expression, type(BARE._engine))
