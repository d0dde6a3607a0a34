"""A client for a bloomfront frontier: steer a crawl with Client, or fetch for it with Worker."""

from .client import Client
from .connection import Connection, FrontierError, NoAnswer, wire
from .guard import Refused, connect
from .worker import Worker

__all__ = ["Client", "Connection", "FrontierError", "NoAnswer", "Refused", "Worker", "connect",
           "wire"]
