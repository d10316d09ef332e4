"""Who is signed in to the pages, and who tried. Every replica can see it, and it holds nothing to sign in with."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from checkreader.app.schema.errors import CheckReaderError
from checkreader.service.store.tables import attempts, sign_ins

SECONDS_SIGNED_IN = 12 * 3600
_SECONDS_COUNTED = 60
# One person's slips lock out neither the rest of their office, nor themselves at another address.
_MOST_BY_BOTH, _MOST_BY_EITHER = 10, 30


class SignedIn(NamedTuple):
    name: str
    seconds_left: float


def note_attempt(connection: Connection, name: str, address: str) -> None:
    """Counts an attempt as wrong until it succeeds, so that many at once gain nothing. Raises after too many."""
    connection.execute(delete(attempts).where(attempts.c.made_at < time.time() - _SECONDS_COUNTED))
    account, there = attempts.c.account == _hash(name), attempts.c.address == address
    counts = (func.count().filter(each) for each in (account & there, account, there))
    by_both, *by_either = connection.execute(select(*counts).select_from(attempts)).one()
    if by_both >= _MOST_BY_BOTH or max(by_either) >= _MOST_BY_EITHER:
        raise CheckReaderError("too_many_attempts", "There were too many wrong passwords. Wait for a minute.")
    # Hashed, since people type passwords where the name goes.
    connection.execute(insert(attempts), {"account": _hash(name), "address": address, "made_at": time.time()})


def sign_in(connection: Connection, name: str, secret: str, address: str) -> str:
    """Returns the token for the cookie."""
    token, now = secrets.token_urlsafe(32), time.time()
    connection.execute(delete(attempts).where(attempts.c.account == _hash(name), attempts.c.address == address))
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at < now))
    new = {"token_hash": _hash(token), "name": name, "proof": _proof(token, secret)}
    connection.execute(insert(sign_ins).values(expires_at=now + SECONDS_SIGNED_IN, **new))
    return token


def signed_in(connection: Connection, token: str, secret_of: Callable[[str], str | None]) -> SignedIn | None:
    """Returns whose token it is. A sign-in ends when its password is changed or taken away."""
    current = sign_ins.c.token_hash == _hash(token), sign_ins.c.expires_at > time.time()
    row = connection.execute(select(sign_ins).where(*current)).first()
    if row and (secret := secret_of(row.name)) is not None and row.proof == _proof(token, secret):
        return SignedIn(row.name, row.expires_at - time.time())
    return None


def sign_out(connection: Connection, token: str) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.token_hash == _hash(token)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _proof(token: str, secret: str) -> str:
    return hmac.digest(secret.encode(), token.encode(), "sha256").hex()
