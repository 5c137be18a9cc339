# `database`, on real SQLite, PostgreSQL and PgBouncer. Python's tests are part of test-python.

TEST += test-database
test-database: node-dev
	scripts/with-postgres node --test --test-reporter=spec node/test/database/*.test.mjs
