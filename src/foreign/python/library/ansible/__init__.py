"""fettle's own small version of the names that modules and plugins import. It is used when there is no ansible-core."""

__version__: str  # It is set by whatever loads this package.
