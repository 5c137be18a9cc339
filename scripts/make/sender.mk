# The delivery service, `hookstamp serve`: see docs/sending.md.

SENDER_PYTEST := $(PYTHON) -m pytest --quiet tests/sender

# The same packages and targets each time select the same features, so nothing compiles twice.
SENDER_PACKAGES := --locked -p hookstamp-cli -p hookstamp-sender

.PHONY: sender-dev
sender-dev: venv
	cargo build $(SENDER_PACKAGES) --bins --tests

LINT += lint-sender
lint-sender: venv node-modules
	MYPYPATH=python:scripts $(VENV)/bin/mypy --strict scripts/local_sender.py scripts/sender_*.py bench/sender sender/demo
	npx tsc -p sender/console

TEST += test-sender
test-sender: sender-dev
	cargo test $(SENDER_PACKAGES) --lib
	$(SENDER_PYTEST) -m "not slow"

# Ten kills, a database outage, two busy servers, other tenants' troubles, and the console in Chromium.
TEST_FULL += test-sender-slow
test-sender-slow: sender-dev
	$(SENDER_PYTEST) -m slow

SENDER_BENCH := HOOKSTAMP_BINARY=target/release/hookstamp PYTHONPATH=scripts $(PYTHON)

.PHONY: sender-release
sender-release: venv bench-payloads
	cargo build --locked --release -p hookstamp-cli

BENCH += bench-sender bench-sender-shapes bench-sender-isolation bench-sender-finding
bench-sender: sender-release
	$(SENDER_BENCH) bench/sender/run.py
bench-sender-shapes: sender-release
	$(SENDER_BENCH) bench/sender/shapes.py
bench-sender-isolation: sender-release
	$(SENDER_BENCH) bench/sender/isolation.py
bench-sender-finding: sender-release
	$(SENDER_BENCH) bench/sender/finding.py

# It fails unless the event arrives, so it is a test too.
TEST_FULL += demo-sender
demo-sender: sender-dev python-dev
	PYTHONPATH=scripts $(PYTHON) -u sender/demo/flask_demo.py
