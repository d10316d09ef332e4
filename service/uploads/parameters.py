"""The parameters of a reading over HTTP. None has a default, or a generated client would send it over the server's."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, create_model

from checkreader.app.schema.options import USAGES, Options, Usage
from checkreader.service.runtime.context import Parts
from checkreader.service.store.intake import Rules
from checkreader.service.store.items import ID_PATTERN
from checkreader.service.store.search import Line

Names = Annotated[list[str], AfterValidator(lambda parts: [name for part in parts for name in part.splitlines()])]


def _parameter(usage: Usage) -> tuple[Any, Any]:
    choices = f" ({usage.metavar})" if usage.metavar else ""
    return (Names if usage.is_list_of_names else usage.type) | None, Field(None, description=usage.help + choices)


if TYPE_CHECKING:
    _OptionParameters = BaseModel
else:
    _OptionParameters = create_model("Options", **{name: _parameter(usage) for name, usage in USAGES.items()})


class CheckParameters(_OptionParameters):
    """Each may be in the query or a part of the form. A list repeats its parameter."""

    keyed_amount: Line | None = Field(None, description="What the depositor typed, for the picture of one front")
    use_issued: bool = Field(True, description="With `false`, they are not held against the list of issued checks")
    queue: bool = Field(False, description="Keep the checks for review")
    batch: str | None = Field(None, pattern=ID_PATTERN, description="Queue them in this batch, and not in a new one")
    external_id: Line | None = Field(None, description="A name of the caller's own, by which it can find the items")

    @cached_property
    def options(self) -> Options:
        """The options of the reading, checked. Raises UsageError for a wrong value."""
        return Options.of(**{name: value for name, value in self if name in USAGES and value != []})

    def with_defaults(self, defaults: Options) -> "CheckParameters":
        usual = {name: list(value) if isinstance(value, tuple) else value for name, value in defaults.changed().items()}
        return self.model_copy(update={name: value for name, value in usual.items() if getattr(self, name) is None})

    def rules(self, server: Parts) -> Rules:
        return Rules(server.settings.review_share, self.options, self.external_id)

    def as_json(self) -> str:
        """Returns the same text whether or not the plain defaults are spelled out."""
        plain = {name for name, value in self if name in USAGES and value in ([], getattr(Options, name))}
        return self.model_dump_json(exclude_defaults=True, exclude=plain)
