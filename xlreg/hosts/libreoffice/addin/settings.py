"""What extension.py wrote into this copy of the extension."""

import json
from pathlib import Path

_settings = json.loads(Path(__file__).with_name("settings.json").read_bytes())
PYTHON: str = _settings["python"]
FUNCTIONS: list[str] = _settings["functions"]
REQUIRED: dict[str, int] = _settings["required"]  # how many arguments each must have
TABLE_FUNCTIONS: list[str] = _settings["table_functions"]
ZERO_REFUSERS: list[str] = _settings["zero_refusers"]  # of a 0 after x that ends the call
