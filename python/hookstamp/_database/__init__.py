"""`database=`: the core's transaction, run through the application's own driver.

The code is written once, as coroutines. With a blocking driver they never suspend, and `blocking`
runs them without an event loop. A driver's module is imported only once its library is in use.
"""

from .._life import run_blocking as blocking
from .link import DatabaseFailure
from .recognise import open_database
from .transaction import Database, Ending

__all__ = ["Database", "DatabaseFailure", "Ending", "blocking", "open_database"]
