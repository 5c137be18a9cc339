# The inbox in Node. Python's tests are part of test-python, and the rules' of test-store.

TEST += test-inbox
test-inbox: node-dev
	scripts/with-postgres node --test --test-reporter=spec node/test/inbox/*.test.mjs
