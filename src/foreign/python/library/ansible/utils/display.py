from fettle_display import Display  # noqa: F401
