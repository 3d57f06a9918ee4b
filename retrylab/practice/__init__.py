"""Services to practise on. Inside `verify`, each schedule gets a fresh copy of their state."""

from .database import Database
from .mailer import Mailer
from .payments import Payments

__all__ = ["Database", "Mailer", "Payments"]
