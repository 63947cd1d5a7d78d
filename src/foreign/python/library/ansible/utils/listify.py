def listify_lookup_plugin_terms(terms, templar=None, *args, **kwargs):
    return list(terms) if isinstance(terms, (list, tuple)) else [terms]
