"""Fills Gitea through its API with the work of a small made-up team."""

import base64
import contextlib
import json
import os
import random
import sqlite3
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.apps.base import PASSWORD, USER, AppError, FormClient, run

_PEOPLE = {
    USER: "Mara Lindqvist",
    "tomas": "Tomás Ferreira",
    "priya": "Priya Raman",
    "kenji": "Kenji Watanabe",
    "amara": "Amara Okafor",
    "lukas": "Lukas Brandt",
}
# A description, and the parts that files and issues are named after.
_REPOSITORIES = {
    "harbor/tidewatch": ("Tide forecasts for small ports", "forecast station alert chart"),
    "harbor/berth-planner": ("Assigns berths to arriving ships", "berth schedule vessel invoice"),
    f"{USER}/logbook": ("A sailing log that works offline", "entry route photo backup"),
}
_LABELS = {
    "bug": "ee0701",
    "enhancement": "84b6eb",
    "documentation": "0e8a16",
    "good first issue": "7057ff",
    "performance": "fbca04",
    "needs review": "d876e3",
}
_TITLES = [
    "The {} list is empty after a restart",
    "Export each {} as CSV",
    "Wrong time zone in the {} view",
    "Document the {} settings",
    "Searching for a {} takes over ten seconds",
    "Allow a {} to be archived",
    "Crash when the {} name has an apostrophe",
    "Add keyboard shortcuts to the {} editor",
]
_COMMENTS = [
    "I can reproduce this on the latest release.",
    "Could you attach the log? It should be in `var/log`.",
    "This started when we changed the cache. I will take a look tomorrow.",
    "Two customers asked about this last week, so let's plan it for the next milestone.",
    "A workaround is to reload the page **twice**.",
]
_ISSUE = """Seen while working on the {0} page.

### Steps

1. Open any {0}
2. Change a field and save

- [x] Searched for duplicates
- [ ] Tried the nightly build
"""
_MODULE = '''"""Loads and saves each {0}."""

import json


def load_{0}(path):
    with open(path) as file:
        return json.load(file)


def save_{0}(path, {0}):
    with open(path, "w") as file:
        json.dump({0}, file, indent=2)
'''


class _Api:
    def __init__(self, origin: str, token: str) -> None:
        self.origin = origin
        self.token = token
        self._opener = build_opener(ProxyHandler({}))

    def __call__(self, call: str, by: str = USER, /, **body: Any) -> Any:
        method, path = call.split()
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        url = f"{self.origin}/api/v1{path}"
        request = Request(url, json.dumps(body).encode(), headers | {"Sudo": by}, method=method)
        try:
            with self._opener.open(request) as answer:
                return json.loads(answer.read() or "null")
        except HTTPError as error:
            raise AppError(f"Gitea refused {call}: {error.read().decode()}") from error


def fill(origin: str, token: str, forms: FormClient) -> None:
    api = _Api(origin, token)
    rng = random.Random(1)
    api("POST /orgs", username="harbor", full_name="Harbor Works", description="Tools for ports")
    units = ["repo.code", "repo.issues", "repo.pulls", "repo.releases", "repo.wiki"]
    team = api("POST /orgs/harbor/teams", name="developers", permission="write", units=units)
    for user, name in _PEOPLE.items():
        if user != USER:
            account = {"email": f"{user}@example.com", "must_change_password": False}
            api("POST /admin/users", username=user, password=PASSWORD, **account)
            api(f"PUT /user/following/{USER}", user)
        api("PATCH /user/settings", user, full_name=name, location="Bergen")
        api(f"PUT /teams/{team['id']}/members/{user}")
    for repository, (description, words) in _REPOSITORIES.items():
        owner, name = repository.split("/")
        place = "/user" if owner == USER else f"/orgs/{owner}"
        api(f"POST {place}/repos", name=name, description=description, private=owner == USER)
        repo = f"/repos/{repository}"
        for user in list(_PEOPLE)[1:]:
            api(f"PUT {repo}/collaborators/{user}", permission="write")
            api(f"PUT /user/starred/{repository}", user)
        parts = words.split()
        _push_history(api, rng, repository, description, parts)
        api(f"PUT {repo}/topics", topics=["python", *parts[:2]])
        _add_issues(api, rng, repo, parts)
        _add_pulls(api, repo, parts)
        _add_wiki_and_releases(api, repo, description)
        # Projects have no API.
        forms.submit(f"/{repository}/projects/new", title="Roadmap", template_type="1")


def _push_history(
    api: _Api, rng: random.Random, repository: str, description: str, parts: list[str]
) -> None:
    day = datetime.now(UTC) - timedelta(days=60)

    def git(*words: str, **env: str) -> None:
        plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        run(["git", *words], cwd=folder, env=plain | env)

    def commit(message: str, path: str, text: str) -> None:
        nonlocal day
        day += timedelta(hours=rng.randint(20, 90))
        file = Path(folder, path)
        file.parent.mkdir(exist_ok=True)
        with file.open("a") as stream:
            stream.write(text)
        user, name = rng.choice(list(_PEOPLE.items()))
        who = {"NAME": name, "EMAIL": f"{user}@example.com", "DATE": day.isoformat()}
        env = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
        git("add", path)
        git("commit", "-m", message, **env)

    with tempfile.TemporaryDirectory() as folder:
        git("init", "-b", "main")
        name = repository.split("/")[1]
        readme = f"# {name}\n\n{description}.\n\n## Install\n\n```sh\nmake install\n```\n"
        commit("Start the project", "README.md", readme)
        commit("Add a Makefile", "Makefile", "install:\n\tpip install .\n")
        for part in parts:
            commit(f"Store each {part}", f"src/{part}.py", _MODULE.format(part))
            commit(f"Describe the {part}", "docs/guide.md", f"## {part.title()}\n\nIs JSON.\n\n")
        for part in parts:
            git("switch", "-c", f"check-{part}", "main")
            check = f'\n\ndef is_valid({part}):\n    return "name" in {part}\n'
            commit(f"Check that each {part} has a name", f"src/{part}.py", check)
        remote = api.origin.replace("//", f"//{USER}:{api.token}@")
        git("push", f"{remote}/{repository}.git", "main")
        git("push", "--all", f"{remote}/{repository}.git")


def _add_issues(api: _Api, rng: random.Random, repo: str, parts: list[str]) -> None:
    people = list(_PEOPLE)
    labels = [api(f"POST {repo}/labels", name=n, color=c)["id"] for n, c in _LABELS.items()]
    milestones = []
    for days, title in ((30, "Version 1.2"), (120, "Version 2.0")):
        due = (datetime.now(UTC) + timedelta(days=days)).isoformat()
        milestones.append(api(f"POST {repo}/milestones", title=title, due_on=due)["id"])
    subjects = rng.sample([(title, part) for title in _TITLES for part in parts], 16)
    for number, (title, part) in enumerate(subjects, 1):
        api(
            f"POST {repo}/issues",
            rng.choice(people),
            title=title.format(part),
            body=_ISSUE.format(part),
            labels=rng.sample(labels, rng.randint(1, 2)),
            milestone=rng.choice(milestones),
            assignees=rng.sample(people, rng.randint(0, 2)),
            closed=number % 5 == 0,
        )
        for comment in rng.sample(_COMMENTS, 3 if number == 1 else rng.randint(0, 2)):
            api(f"POST {repo}/issues/{number}/comments", rng.choice(people), body=comment)
    api(f"POST {repo}/issues/1/reactions", "priya", content="+1")


def _add_pulls(api: _Api, repo: str, parts: list[str]) -> None:
    # The last branch is left for the form that opens a pull request.
    for user, part in zip(("tomas", USER, "kenji"), parts, strict=False):
        text = {"title": f"Check that each {part} has a name", "body": "Found while testing #1."}
        number = api(f"POST {repo}/pulls", user, base="main", head=f"check-{part}", **text)[
            "number"
        ]
        remark = {"path": f"src/{part}.py", "new_position": 17, "body": "What if it is empty?"}
        review = {"event": "COMMENT", "body": "One question.", "comments": [remark]}
        api(f"POST {repo}/pulls/{number}/reviews", "priya", **review)
    api(f"PATCH {repo}/issues/{number}", state="closed")


def _add_wiki_and_releases(api: _Api, repo: str, description: str) -> None:
    pages = {
        "Home": f"{description}. Start with [[Deployment]].",
        "Deployment": "| Stage | When |\n|---|---|\n| Test | Each merge |\n| Live | Tuesdays |",
    }
    for title, text in pages.items():
        content = base64.b64encode(text.encode()).decode()
        api(f"POST {repo}/wiki/new", title=title, content_base64=content)
    for tag, notes in (("v1.0.0", "- First release"), ("v1.1.0", "- Faster search\n- CSV export")):
        api(f"POST {repo}/releases", tag_name=tag, name=tag, body=notes, target_commitish="main")


def spread_dates(database: Path) -> None:
    """Moves each issue and its comments days into the past, which the API cannot do."""
    age = '(20 - "index") * 150000'
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        for table, shift in (
            ("issue", age),
            ("comment", f"(SELECT {age} FROM issue WHERE issue.id = issue_id)"),
        ):
            db.execute(
                f"UPDATE {table} SET created_unix = created_unix - {shift},"
                f" updated_unix = updated_unix - {shift}"
            )
