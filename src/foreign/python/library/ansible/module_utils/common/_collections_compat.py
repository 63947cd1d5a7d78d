from collections.abc import *  # noqa: F403  # pyright: ignore[reportWildcardImportFromLibrary]
