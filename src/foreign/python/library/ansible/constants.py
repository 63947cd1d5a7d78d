"""What plugins read to warn of their deprecated options, of which fettle notes none. Settings need ansible-core."""

import types

config = types.SimpleNamespace(DEPRECATED=[], get_configuration_definitions=lambda *args, **kwargs: {})
