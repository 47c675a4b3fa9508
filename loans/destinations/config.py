"""One `[destinations.NAME]` table of the settings."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, model_validator

from orchestration.smtp import Address

# Create-if-absent holds until somebody deletes the event, which grows likelier with time.
CALDAV_PROMISES = {"lookup": True, "deduplicates_for": 86400}


class DestinationConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    kind: Literal["http", "caldav", "smtp"]
    url: HttpUrl | None = None
    to: Address | None = None
    token: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None

    timeout: float = Field(10, gt=0, le=3600)
    concurrency: int = Field(8, ge=1)
    rate: float | None = Field(None, gt=0)

    lookup: bool = False
    settles_within: float | None = Field(None, ge=0)
    deduplicates_for: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _fit_the_kind(self) -> Self:
        if self.kind == "smtp":
            self._check_mailbox()
        else:
            self._check_server()
        if self.kind == "caldav":
            for promise in CALDAV_PROMISES.keys() - self.model_fields_set:
                setattr(self, promise, CALDAV_PROMISES[promise])
        return self

    def _check_mailbox(self) -> None:
        if not self.to:
            raise ValueError("a destination of kind smtp needs `to`, the address to write to")
        if self.url or self.token or self.username or self.password:
            raise ValueError("a destination of kind smtp uses the server named under [mail]")
        if self.lookup or self.settles_within or self.deduplicates_for:
            raise ValueError("mail can be neither looked up nor de-duplicated: remove the promises")

    def _check_server(self) -> None:
        if not self.url:
            raise ValueError(f"a destination of kind {self.kind} needs `url`")
        if self.url.username or self.url.password or self.url.query or self.url.fragment:
            raise ValueError(
                "`url` is a plain address: put credentials in `token`, or `username` and `password`"
            )
        if self.token and self.username:
            raise ValueError("give `token` or `username`, not both")
        if bool(self.username) != (self.password is not None):
            raise ValueError("give `username` and `password` together")
        token = self.token.get_secret_value() if self.token else ""
        if not (token.isascii() and token.isprintable()) or token != token.strip():
            raise ValueError("`token` has a line break, a stray space or a non-ASCII character")
