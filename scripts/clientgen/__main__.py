"""With --check it writes nothing, and fails if a file is stale."""

import json
import subprocess
import sys
from pathlib import Path

from . import python, typescript
from .api import Api

ROOT = Path(__file__).resolve().parent.parent.parent


def formatted(name: str, text: str) -> str:
    ruff = [sys.executable, "-m", "ruff", "--quiet"]
    commands = [
        [*ruff, "check", "--select=F401", "--fix-only", f"--stdin-filename={name}"],
        [*ruff, "format", f"--stdin-filename={name}"],
    ]
    if name.endswith(".ts"):
        commands = [["npx", "biome", "format", f"--stdin-file-path={name}"]]
    for command in commands:
        text = subprocess.check_output(command, input=text, cwd=ROOT, encoding="utf-8")
    return text


def main() -> None:
    api = Api(json.loads((ROOT / "sender/openapi.json").read_bytes()))
    outputs = {
        "python/hookstamp/client/types.py": python.types_module(api),
        "python/hookstamp/client/_routes.py": python.routes_module(api),
        "node/src/client/types.ts": typescript.types_module(api),
        "node/src/client/routes.ts": typescript.routes_module(api),
    }
    for name, draft in outputs.items():
        text = formatted(name, draft)
        if "--check" not in sys.argv:
            (ROOT / name).write_text(text, encoding="utf-8")
        elif (ROOT / name).read_text(encoding="utf-8") != text:
            sys.exit(f"{name} is stale: run `make clients`")


main()
