"""The API key, and reviewers' passwords, which are given as Argon2 hashes or as they are."""

import json
import secrets
from functools import cache
from typing import Annotated

from argon2 import PasswordHasher, extract_parameters
from argon2.exceptions import InvalidHashError, VerificationError
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from checkreader.app.schema.errors import UsageError

_HASHER = PasswordHasher()
_FORMS = {"reviewers": '{"name": "password"}', "api_keys": '{"name": "key"}', "owners": '["name"]'}


def _names_in(given: object) -> object:
    """Takes JSON, as the other variables are, or names between commas."""
    if not isinstance(given, str):
        return given
    return json.loads(given) if given.lstrip().startswith("[") else list(filter(None, map(str.strip, given.split(","))))


class Credentials(BaseSettings):
    """They come from the environment alone, as other users of a machine can see a command's arguments."""

    model_config = SettingsConfigDict(env_prefix="CHECKREADER_", env_ignore_empty=True, frozen=True)

    api_key: Annotated[str, StringConstraints(strip_whitespace=True)] | None = Field(default=None, repr=False)
    reviewers: dict[str, Annotated[str, StringConstraints(min_length=1)]] = Field(default={}, repr=False)
    api_keys: dict[str, Annotated[str, StringConstraints(min_length=1)]] = Field(default={}, repr=False)
    owners: Annotated[list[str], NoDecode, BeforeValidator(_names_in)] = []
    allow_anonymous: bool = False

    @classmethod
    def load(cls, allow_anonymous: bool) -> "Credentials":
        """Raises UsageError."""
        try:
            found = cls(allow_anonymous=allow_anonymous)
        except (SettingsError, ValidationError, RecursionError) as error:  # their messages would quote the secrets
            where = str(error.errors()[0]["loc"][0] if isinstance(error, ValidationError) else error)
            name = next((name for name in _FORMS if name in where), "reviewers")
            raise UsageError(f"CHECKREADER_{name.upper()} must be JSON like {_FORMS[name]}.") from None
        if damaged := [name for name, secret in found.reviewers.items() if is_damaged(secret)]:
            raise UsageError(f"The hash of {damaged[0]!r} is damaged. Make it again with `checkreader hash-password`.")
        if not found.api_key and (given := [name for name in _FORMS if getattr(found, name)]):
            raise UsageError(
                f"CHECKREADER_{given[0].upper()} protects nothing without CHECKREADER_API_KEY. Set that too."
            )
        if strangers := set(found.owners) - found.reviewers.keys():
            raise UsageError(f"CHECKREADER_OWNERS names {strangers.pop()!r}, who is not in CHECKREADER_REVIEWERS.")
        keys = [key for key in (found.api_key, *found.api_keys.values()) if key]
        if not all(key.isascii() and key.isprintable() for key in keys):
            raise UsageError(
                "A key such as CHECKREADER_API_KEY may hold only printable ASCII, as it is sent in a header."
            )
        if len(set(keys)) < len(keys):
            raise UsageError(
                "Each key in CHECKREADER_API_KEYS must differ from the others, and from CHECKREADER_API_KEY."
            )
        return found

    def is_owner(self, name: str) -> bool:
        """Without reviewers, whoever signs in has given the key, or the server has none."""
        return name in self.owners or not self.reviewers

    def secret_of(self, name: str) -> str | None:
        """Returns the password or its hash, or None for a name that may not sign in."""
        return self.reviewers.get(name) if self.reviewers else self.api_key or ""


def hashed(password: str) -> str:
    return _HASHER.hash(password)


def is_hash(secret: str) -> bool:
    return secret.startswith("$argon2")


def is_damaged(secret: str) -> bool:
    """Whether it starts like a hash and is none, as when a part of it was lost in copying."""
    try:
        return is_hash(secret) and not extract_parameters(secret)
    except InvalidHashError:
        return True


def is_same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())


def matches(password: str, secret: str | None) -> bool:
    """Whether the password is right. No secret takes as long as a hash, so that the time tells no names."""
    if secret is not None and not is_hash(secret):
        return is_same(password, secret)
    try:
        return _HASHER.verify(secret or _decoy(), password)
    except (VerificationError, InvalidHashError):
        return False


@cache
def _decoy() -> str:
    return hashed(secrets.token_hex())
