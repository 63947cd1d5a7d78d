import functools

try:
    import yaml
except ImportError:
    HAS_YAML = HAS_LIBYAML = False
    yaml_load = yaml_load_all = yaml_dump = yaml_dump_all = None
else:
    HAS_YAML, HAS_LIBYAML = True, hasattr(yaml, "CSafeLoader")
    SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    SafeDumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    yaml_load = functools.partial(yaml.load, Loader=SafeLoader)
    yaml_load_all = functools.partial(yaml.load_all, Loader=SafeLoader)
    yaml_dump = functools.partial(yaml.dump, Dumper=SafeDumper)
    yaml_dump_all = functools.partial(yaml.dump_all, Dumper=SafeDumper)
