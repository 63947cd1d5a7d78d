"""Asks ansible-core, through its public Templar, what each template on standard input gives."""

import json
import sys

from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template


def trusted(value):
    if isinstance(value, list):
        return [trusted(item) for item in value]
    if isinstance(value, dict):
        return {key: trusted(item) for key, item in value.items()}
    return trust_as_template(value) if isinstance(value, str) else value


def render(template, variables):
    try:
        return {"value": repr(Templar(DataLoader(), dict(variables)).template(trust_as_template(template)))}
    except Exception as error:
        return {"error": str(error)}


init_plugin_loader()
request = json.load(sys.stdin)
variables = trusted(request["variables"])
json.dump([render(template, variables) for template in request["templates"]], sys.stdout)
