"""Times the Python package and writes bench/results/python.json."""

import json

import events
import providers
import runtime
import standard
from inputs import ROOT
from timing import Results

results = Results()
for part in (standard, events, providers, runtime):
    part.run(results)
(ROOT / "bench" / "results" / "python.json").write_text(json.dumps(results.rows, indent=2) + "\n")
