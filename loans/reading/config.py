"""The `[model]` table of the settings. It imports without Django."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

PROVIDERS = ("openai", "anthropic")


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    # "openai:NAME" or "anthropic:NAME"; with `url`, whatever that server calls its model.
    name: str = Field(min_length=1)
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    api_key: str | None = Field(default=None, repr=False)
    # Seconds, calls and tokens for one whole reading, retries included.
    timeout: float = Field(default=30, gt=0, le=600)
    max_calls: int = Field(default=8, ge=1, le=50)
    max_tokens: int = Field(default=30_000, ge=1000)
    retries: int = Field(default=2, ge=0, le=10)

    @model_validator(mode="after")
    def _says_where_text_goes(self) -> Self:
        if self.url is None and self.name.partition(":")[0] not in PROVIDERS:
            raise ValueError(
                'name must be "openai:MODEL" or "anthropic:MODEL", '
                "or url must give an OpenAI-compatible server"
            )
        return self

    @property
    def provider(self) -> str:
        prefix = self.name.partition(":")[0]
        return prefix if prefix in PROVIDERS else "openai"

    @property
    def model_name(self) -> str:
        return self.name.removeprefix(f"{self.provider}:")
