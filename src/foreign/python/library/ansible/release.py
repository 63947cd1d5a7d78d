from ansible import __version__
