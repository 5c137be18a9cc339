# The README, and the scripts that write docs/performance.md.

LINT += lint-report
lint-report: venv
	$(VENV)/bin/mypy --strict bench/{report,rows,tables,chart,payloads,provider_payloads}.py

TEST += test-docs
test-docs: python-dev node-dev
	$(PYTHON) -m pytest --quiet tests/docs
