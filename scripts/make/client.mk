# The sender's clients and its outbox: see docs/clients.md and docs/outbox.md.

CLIENTGEN := PYTHONPATH=scripts $(PYTHON) -m clientgen

# Run it after a change to sender/openapi.json.
.PHONY: clients
clients: venv node-modules
	$(CLIENTGEN)

LINT += lint-clients
lint-clients: venv
	MYPYPATH=python $(VENV)/bin/mypy --strict scripts/clientgen tests/clients/typed.py

TEST += test-clients
test-clients: python-dev node-dev sender-dev
	$(CLIENTGEN) --check
	$(PYTHON) -m pytest --quiet tests/clients -m "not slow"

# Ten thousand transactions, through two relays that are killed again and again.
TEST_FULL += test-clients-slow
test-clients-slow: python-dev node-dev sender-dev
	$(PYTHON) -m pytest --quiet tests/clients -m slow

BENCH += bench-outbox
bench-outbox: sender-release node-modules
	$(SENDER_BENCH) bench/sender/outbox.py
