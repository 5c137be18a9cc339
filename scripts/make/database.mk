# `database`, on real SQLite, PostgreSQL and PgBouncer. Python's tests are part of test-python.

TEST += test-database
test-database: node-dev
	scripts/with-postgres node --test --test-reporter=spec node/test/database/*.test.mjs

LINT += lint-database
lint-database: venv
	MYPYPATH=python:scripts:bench $(VENV)/bin/mypy --strict bench/database

BENCH += bench-database
bench-database: bench-payloads
	$(MAKE) python-dev node-dev PROFILE=release
	$(PYTHON_WITH_LOAD) bench/database/run.py
