"""Shorthands for the migrations' columns."""

import sqlalchemy as sa

Kind = type[sa.types.TypeEngine]


def required(kind: Kind, *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def optional(kind: Kind, *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind) for name in names]


def owner(name: str, table: str) -> sa.Column:
    return sa.Column(name, sa.Text, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


def key(name: str = "id", kind: Kind = sa.Text) -> sa.Column:
    return sa.Column(name, kind, primary_key=True)
