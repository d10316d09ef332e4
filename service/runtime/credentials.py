"""Reviewers' passwords, which are given as Argon2 hashes or, as in the first release, as they are."""

import secrets
from functools import cache

from argon2 import PasswordHasher, extract_parameters
from argon2.exceptions import InvalidHashError, VerificationError

_HASHER = PasswordHasher()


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
