"""Who is signed in to the pages. It is stored so that every replica knows, and holds nothing to sign in with."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable

from sqlalchemy import Connection, delete, insert, select

from checkreader.service.store.tables import sign_ins

_SECONDS_SIGNED_IN = 12 * 3600


def sign_in(connection: Connection, name: str, password: str) -> str:
    """Returns the token for the cookie."""
    token, now = secrets.token_urlsafe(32), time.time()
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at < now))
    new = {"token_hash": _hash(token), "name": name, "proof": _proof(token, password)}
    connection.execute(insert(sign_ins).values(expires_at=now + _SECONDS_SIGNED_IN, **new))
    return token


def signed_in_name(connection: Connection, token: str, password_of: Callable[[str], str | None]) -> str | None:
    """A sign-in ends when its password is changed or taken away."""
    current = sign_ins.c.token_hash == _hash(token), sign_ins.c.expires_at > time.time()
    row = connection.execute(select(sign_ins).where(*current)).first()
    if row and (password := password_of(row.name)) is not None and row.proof == _proof(token, password):
        return row.name
    return None


def sign_out(connection: Connection, token: str) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.token_hash == _hash(token)))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _proof(token: str, password: str) -> str:
    return hmac.digest(password.encode(), token.encode(), "sha256").hex()
