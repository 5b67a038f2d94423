"""Roles: what actors improvise when no script has a line for them."""

from altiverse.actors.roles import bar, social
from altiverse.actors.roles.company import ROLES, Actor, Company, Part, Role, role

__all__ = ["ROLES", "Actor", "Company", "Part", "Role", "bar", "role", "social"]
