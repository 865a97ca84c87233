"""The formats of `gate --format`. Each module here is one, named as the module, with a `render(verdict)`."""

import os

GATE_FORMATS = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")
