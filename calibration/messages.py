"""What a calibration has to say, in a form that whoever shows it can translate.

The drivers have a class like it, since neither package may import the other.
"""

from typing import Self


class Message(str):
    """An English text that keeps the template and the values that it was made from."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template = template
        message.values = values
        return message
