"""Usage: run.py swift|kotlin RUST_WORKER WORKER_COMMAND...

Writes bench/results/<language>.json. Each worker reads one job a line, times it and prints the
microseconds that a call took, so the sides of a comparison take turns in every round.
"""

import base64
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
KB, MB = 1024, 1024 * 1024
SIZES = (100, 512, 8 * KB, MB, 25_000_000)
ROUNDS = 9

RUST, PEER, DECODER = "the Rust call", "com.standardwebhooks", "JSONDecoder alone"
UNPACKED, JSON_CHECK = "uniffi's plain call", "the strict check of the JSON"
SIGNATURE = "verify, signature only"

# The least ratio of their time to ours, where it is not just "no slower than the peer".
TARGETS = {("swift", RUST, SIGNATURE, MB): 1 / 1.1}


def key(prefix: str, seed: int, der_header: str = "") -> str:
    return prefix + base64.b64encode(bytes.fromhex(der_header) + bytes([seed] * 32)).decode()


SECRET = key("whsec_", 1)
P256_KEY = key("", 1, "3041020100301306072a8648ce3d020106082a8648ce3d030107042730250201010420")
# A worker adds these to the signed ones until the request has as many as its case says.
OTHER_HEADERS = (
    ("Host", "hooks.example.com"),
    ("User-Agent", "Sender-Webhooks/1.0"),
    ("Accept", "*/*"),
    ("Accept-Encoding", "gzip"),
    ("Content-Type", "application/json"),
    ("Content-Length", "512"),
    ("X-Forwarded-For", "203.0.113.7"),
    ("X-Forwarded-Proto", "https"),
    ("Connection", "keep-alive"),
    *((f"x-proxy-header-{index}", "some value " * 3) for index in range(15)),
)


@dataclass(frozen=True)
class Case:
    name: str
    operation: str = "verify"
    size: int = 512
    shape: str = "envelope"
    scheme: str = "standard"
    secrets: tuple[str, ...] = (SECRET,)
    endpoint_id: str | None = None
    url: str | None = None
    header_count: int = 10

    def job(self, operation: str) -> dict[str, object]:
        return {
            "operation": operation,
            "scheme": self.scheme,
            "secrets": self.secrets,
            "endpointId": self.endpoint_id,
            "url": self.url,
            "otherHeaders": OTHER_HEADERS,
            "headerCount": self.header_count,
            "file": str(CHECKOUT / f"target/bench-payloads/{self.shape}-{self.size}.json"),
        }


SHARED_CASES = [
    *(Case(SIGNATURE, size=size) for size in SIZES),
    Case("reject", "reject"),
    *(Case("sign", "sign", size) for size in (512, MB)),
    Case("build a Webhook and verify", "build"),
    Case("verify, third of three secrets", secrets=(key("whsec_", 2), key("whsec_", 3), SECRET)),
    Case("verify, 25 headers", header_count=25),
    Case("verify, header multimap", "multimap"),
    Case("verify, header pairs", "lines"),
    *(Case(f"verify, {scheme}", scheme=scheme) for scheme in ("stripe", "github", "slack")),
    Case("verify, twilio", scheme="twilio", url="https://example.com/hooks"),
    Case("verify, v2a", secrets=(key("whsk_", 1),), endpoint_id="ep_1"),
    Case("verify, sendgrid", scheme="sendgrid", secrets=(P256_KEY,)),
    *(Case("verify, event type last", "event-type", size, "type-last") for size in (512, MB)),
    *(Case("verify with JSON", "json", size) for size in (512, MB)),
    *(
        Case(f"verify with JSON, {shape}", "json", 8 * KB, shape)
        for shape in ("japanese", "nested")
    ),
]
CASES = {
    "swift": [*SHARED_CASES, Case("verify, URLRequest", "url-request")],
    "kotlin": [
        *SHARED_CASES,
        *(Case("verify, non-ASCII text body", "text", size, "japanese") for size in (512, MB)),
    ],
}


class Worker:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def time(self, job: dict[str, object]) -> float:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps(job), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"A worker failed on {job}")
        return float(answer)


def peers(language: str, case: Case) -> dict[str, str]:
    """What a case is compared with, and the operation that times each."""
    if language == "swift" and case.operation == "json":
        return {DECODER: "peer-json"}
    if language == "swift" or case.scheme != "standard" or case.endpoint_id or case.secrets[1:]:
        return part(case)
    unpacked = {UNPACKED: "unpacked"} if case.name == SIGNATURE else {}
    return {PEER: f"peer-{case.operation}", **unpacked}


def part(case: Case) -> dict[str, str]:
    """The part of our time that tells most about a miss, and the operation that times it."""
    if case.operation == "json":
        return {JSON_CHECK: "json-check"}
    is_container = case.operation in ("multimap", "lines", "url-request", "text")
    return {RUST: "verify" if is_container else case.operation}


def row(language: str, case: Case, peer: str, times: dict[str, float]) -> dict[str, object]:
    target = TARGETS.get((language, peer, case.name, case.size), 1 if peer == PEER else None)
    result: dict[str, object] = {
        "interface": language.title(),
        "case": case.name,
        "bytes": case.size,
        "peer": peer,
        "ours": round(times["ours"], 3),
        "theirs": round(times[peer], 3),
        "target": target,
    }
    if peer == PEER and times[peer] < times["ours"]:
        [name] = part(case)
        result["note"] = f"{name} takes {times[name]:.2f} µs"
    return result


def main(language: str, rust_command: str, *command: str) -> None:
    worker, rust = Worker(list(command)), Worker([rust_command])
    best: dict[Case, dict[str, float]] = {case: {} for case in CASES[language]}
    for _ in range(ROUNDS):
        for case, times in best.items():
            sides = {"ours": case.operation, **peers(language, case)}
            for side, operation in (sides | part(case) if PEER in sides else sides).items():
                time = (rust if side == RUST else worker).time(case.job(operation))
                times[side] = min(time, times.get(side, time))
    for finished in (worker, rust):
        finished.process.communicate()

    rows = [
        row(language, case, peer, times)
        for case, times in best.items()
        for peer in peers(language, case)
    ]
    results = CHECKOUT / f"bench/results/{language}.json"
    results.parent.mkdir(exist_ok=True)
    results.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
