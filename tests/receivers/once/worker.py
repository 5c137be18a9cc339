from ledger import DATABASE, USES_POSTGRES, connect, open_inbox
from psycopg_pool import ConnectionPool

open_inbox(ConnectionPool(DATABASE, max_size=6, open=True) if USES_POSTGRES else connect).run()
