"""A fact cache; cache.ts is the other side."""

from typing import Any

import fettle_core
from fettle_trust import MARKS_TEMPLATES

_cache: Any = None


def connect(plugin):
    global _cache
    _cache = fettle_core.get(plugin)


def get(hosts):
    found = {}
    # Since 2.19 Ansible reads without asking first. Older caches warn about a host that they lack.
    for host in hosts if MARKS_TEMPLATES else filter(_cache.contains, hosts):
        try:
            found[host] = _cache.get(host)
        except KeyError:
            pass  # It is missing, or has expired.
    return found


def put(host, facts):
    _cache.set(host, facts)


def delete(hosts):
    for host in filter(_cache.contains, hosts):
        _cache.delete(host)
