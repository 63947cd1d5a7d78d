import copy
import re
from collections.abc import Mapping


def _camel_to_snake(name, reversible=False):
    if reversible:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
    # A final s belongs to the abbreviation before it: TargetGroupARNs.
    name = re.sub(r"([A-Z])([A-Z]{2,}s)$", lambda match: match.group(1) + match.group(2).lower(), name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", name).lower()


def _snake_to_camel(snake, capitalize_first=False):
    marked = "_" + snake if capitalize_first else snake
    return re.sub(r"_([^_]+)", lambda match: match.group(1).capitalize(), marked)


def _rename_keys(value, rename):
    if isinstance(value, dict):
        return {rename(key): _rename_keys(item, rename) for key, item in value.items()}
    return [_rename_keys(item, rename) for item in value] if isinstance(value, list) else value


def camel_dict_to_snake_dict(camel_dict, reversible=False, ignore_list=()):
    def rename(key):
        return _camel_to_snake(key, reversible)

    return {rename(key): item if key in ignore_list else _rename_keys(item, rename) for key, item in camel_dict.items()}


def snake_dict_to_camel_dict(snake_dict, capitalize_first=False):
    return _rename_keys(snake_dict, lambda key: _snake_to_camel(key, capitalize_first))


def dict_merge(a, b):
    if not isinstance(b, dict):
        return b
    merged = copy.deepcopy(a)
    for key, item in b.items():
        merged[key] = dict_merge(merged[key], item) if isinstance(merged.get(key), dict) else copy.deepcopy(item)
    return merged


def recursive_diff(dict1, dict2):
    if not (isinstance(dict1, Mapping) and isinstance(dict2, Mapping)):
        raise TypeError("only two dictionaries can be compared")
    left = {key: item for key, item in dict1.items() if key not in dict2}
    right = {key: item for key, item in dict2.items() if key not in dict1}
    for key in (key for key in dict1 if key in dict2 and dict1[key] != dict2[key]):
        pair = dict1[key], dict2[key]
        are_dicts = all(isinstance(side, dict) for side in pair)
        left[key], right[key] = (are_dicts and recursive_diff(*pair)) or pair
    return (left, right) if left or right else None
