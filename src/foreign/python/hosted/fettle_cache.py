"""A fact cache; cache.ts is the other side."""

from typing import Any

import fettle_core

_cache: Any = None


def connect(plugin):
    global _cache
    _cache = fettle_core.get(plugin)


def get(hosts):
    found = {}
    for host in filter(_cache.contains, hosts):
        try:
            found[host] = _cache.get(host)
        except KeyError:
            pass  # It has just expired.
    return found


def put(host, facts):
    _cache.set(host, facts)


def delete(hosts):
    for host in filter(_cache.contains, hosts):
        _cache.delete(host)
