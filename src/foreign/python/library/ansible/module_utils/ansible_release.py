from ansible import __version__  # noqa: F401
