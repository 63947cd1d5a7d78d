def get_best_parsable_locale(module, preferences=None, raise_on_locale=False):
    program = module.get_bin_path("locale")
    available = module.run_command([program, "-a"])[1].split() if program else []
    if raise_on_locale and not available:
        raise RuntimeWarning("the host's locales could not be listed")
    wanted = preferences or ["C.utf8", "C.UTF-8", "en_US.utf8", "en_US.UTF-8", "C", "POSIX"]
    return next((name for name in wanted if name in available), "C")
