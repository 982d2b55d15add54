"""Run in a process of its own: print the seconds and peak megabytes of one way to read a folder.

python -m tests.benchmarks.load_once bare|load FOLDER
"""

import json
import resource
import sys
import time
from pathlib import Path

import pyarrow.json

from dashboard.accounting.prices import load_prices
from dashboard.reports.folder import Folder
from dashboard.reports.options import ReadOptions

way, path = sys.argv[1], Path(sys.argv[2])
start = time.perf_counter()
if way == "bare":
    tables = [pyarrow.json.read_json(file) for file in path.glob("*.jsonl")]
else:
    assert not Folder([path], ReadOptions(), load_prices()).current().problems
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([seconds, peak]))
