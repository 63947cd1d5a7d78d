"""Has a become plugin build its command and read its prompts; hosted/become.ts is the other side."""

import shlex

import fettle_core
from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.common.text.converters import to_bytes
from ansible.plugins.loader import shell_loader

# An instance remembers the prompt of the command that it built.
_logins = {}


def traits(plugin):
    """Its variables, those of them that name the user, and the user that it takes without them."""
    become = fettle_core.get(plugin)
    option = constants.config.get_configuration_definitions("become", become._load_name).get("become_user")
    try:
        user = option and become.get_option("become_user")
    except (AnsibleError, KeyError):
        user = None  # It has no usual one.
    return fettle_core.variables_of(plugin), [each["name"] for each in (option or {}).get("vars", ())], user or None


def build(login, plugin, keywords, variables, argv):
    """Gives the command, whether it needs a terminal, and the password."""
    become = _logins[login] = fettle_core.get(plugin)
    become.set_options(task_keys=keywords, var_options=variables)
    shell = shell_loader.get("sh")
    shell.executable = "/bin/sh"
    line = become.build_become_command(shlex.join(argv), shell)
    try:
        password = become.get_option("become_pass")
    except KeyError:
        password = keywords.get("become_pass")
    return line, bool(become.require_tty), str(password) if password else None


def judge(login, said):
    become, output = _logins[login], to_bytes(said)
    if become.check_incorrect_password(output):
        return "wrong"
    if become.check_missing_password(output):
        return "missing"
    return "prompt" if become.check_password_prompt(output) else None


def forget(login):
    del _logins[login]
