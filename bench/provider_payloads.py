"""Events laid out as Stripe, GitHub and Slack send them, with invented values.

The order of members matters, because a scan for the id or type must pass whatever comes before it.
"""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass

SIZES = (2048, 8192, 64 * 1024, 1024 * 1024)
WORDS = ["the", "invoice", "build", "for", "review", "is", "ready", "please", "check", "it"]


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randrange(4, 16)))


def token(rng: random.Random, digits: int = 24) -> str:
    return rng.randbytes(digits // 2).hex()


def invoice_line(rng: random.Random) -> object:
    return {
        "id": f"il_{token(rng)}",
        "object": "line_item",
        "amount": rng.randrange(100_000),
        "currency": "usd",
        "description": sentence(rng),
        "discountable": True,
        "discounts": [],
        "metadata": {},
        "period": {"end": 1792732891, "start": 1790140891},
        "pricing": {"price": f"price_{token(rng)}", "type": "price_details"},
        "quantity": rng.randrange(1, 9),
        "subscription": None,
    }


def stripe(lines: list[object], note: str) -> object:
    invoice = {"id": "in_1", "object": "invoice", "footer": note, "lines": {"data": lines}}
    return {
        "id": "evt_1",
        "object": "event",
        "api_version": "2026-09-30",
        "created": 1790140891,
        "data": {"object": invoice},
        "livemode": False,
        "pending_webhooks": 1,
        "request": {"id": None, "idempotency_key": None},
        "type": "invoice.paid",
    }


def github_user(rng: random.Random) -> object:
    login = f"user{rng.randrange(10**6)}"
    links = ("followers", "gists", "repos", "events")
    return {
        "login": login,
        "id": rng.randrange(10**8),
        "node_id": token(rng, 20),
        **{f"{link}_url": f"https://api.example.com/users/{login}/{link}" for link in links},
        "type": "User",
        "site_admin": False,
    }


def github(reviewers: list[object], note: str) -> object:
    pull_request = {"id": 1, "state": "open", "body": note, "requested_reviewers": reviewers}
    repository = {"id": 1, "full_name": "acme/app", "private": True}
    return {"action": "opened", "number": 1, "pull_request": pull_request, "repository": repository}


def commit(rng: random.Random) -> object:
    sha, author = token(rng, 40), {"name": "A. Developer", "email": "dev@example.com"}
    return {
        "id": sha,
        "distinct": True,
        "message": sentence(rng),
        "timestamp": "2026-09-23T05:21:31Z",
        "url": f"https://example.com/acme/app/commit/{sha}",
        "author": author,
        "committer": author,
        "added": [],
        "modified": [f"src/{word}.py" for word in rng.choices(WORDS, k=3)],
    }


def github_push(commits: list[object], note: str) -> object:
    """It has no `action`, which only a scan of the whole body can tell."""
    repository = {"id": 1, "full_name": "acme/app", "description": note}
    return {"ref": "refs/heads/main", "repository": repository, "commits": commits}


def slack_block(rng: random.Random) -> object:
    parts = [
        {"type": "user", "user_id": f"U{token(rng, 10)}"},
        {"type": "text", "text": sentence(rng)},
        {"type": "link", "url": f"https://example.com/tickets/{rng.randrange(10**5)}"},
    ]
    section = {"type": "rich_text_section", "elements": parts}
    return {"type": "rich_text", "block_id": token(rng, 6), "elements": [section]}


def slack(blocks: list[object], note: str) -> object:
    event = {"user": "U1", "type": "app_mention", "ts": "1790140891.000100", "text": note}
    return {
        "token": "unused",
        "team_id": "T1",
        "api_app_id": "A1",
        "event": {**event, "blocks": blocks, "channel": "C1"},
        "type": "event_callback",
        "event_id": "evt_1",
        "event_time": 1790140891,
    }


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


@dataclass(frozen=True)
class Provider:
    event: Callable[[list[object], str], object]
    item: Callable[[random.Random], object]
    encode: Callable[[object], str]

    def payload(self, size: int) -> bytes:
        """A body of exactly `size` bytes."""
        rng = random.Random(size)

        def length(items: list[object]) -> int:
            return len(self.encode(self.event(items, "")))

        items = [first := self.item(rng)]
        room = size - (base := length(items))
        while (cost := length([first, item := self.item(rng)]) - base) <= room:
            items.append(item)
            room -= cost
        return self.encode(self.event(items, "x" * room)).encode()


PROVIDERS = {
    "stripe": Provider(stripe, invoice_line, lambda event: json.dumps(event, indent=2)),
    "github": Provider(github, github_user, compact),
    "github-push": Provider(github_push, commit, compact),
    "slack": Provider(slack, slack_block, lambda event: compact(event).replace("/", "\\/")),
}
