"""What the sections of all settings files share."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class SettingsSection(BaseModel):
    """A table of a settings file. A name that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def overlay(base: Any, changes: Any) -> Any:
    """The base with the changes laid over it, value by value."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: overlay(base.get(key), value) for key, value in changes.items()}
