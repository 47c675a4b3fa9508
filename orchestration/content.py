"""The pieces that agents' messages are made of."""

from dataclasses import dataclass, field
from typing import Any, Self


@dataclass
class Content:
    """Text, a function call, or a request to approve one."""

    type: str
    text: str | None = None
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: dict[str, Any] | None = None
    function_call: "Content | None" = None
    additional_properties: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls("text", text=text)

    @property
    def user_input_request(self) -> bool:
        return self.type == "function_approval_request"

    def __str__(self) -> str:
        return self.text if self.text is not None else repr(self)


@dataclass(init=False)
class Message:
    role: str
    contents: list[Content]
    author_name: str | None

    def __init__(
        self, role: str, contents: list[Any] | None = None, author_name: str | None = None
    ) -> None:
        self.role = role
        self.contents = [as_content(part) for part in contents or []]
        self.author_name = author_name

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.contents if part.text is not None)


def as_content(value: Any) -> Content:
    return value if isinstance(value, Content) else Content.from_text(str(value))
