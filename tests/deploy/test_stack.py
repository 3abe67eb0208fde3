"""The files of deploy/, as far as they can be checked away from AWS."""

import fnmatch
import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import boto3
import pytest
import requests
import yaml

from tests.cli.examining import without_browser
from tests.support.programs import Programs
from tests.support.throttling import front
from tests.support.web import ROOT, rich_page


class TemplateLoader(yaml.SafeLoader):
    """Reads CloudFormation's `!Sub x` as `{"Fn::Sub": x}`."""


def _intrinsic(loader, name, node):
    read = getattr(loader, f"construct_{node.id}")
    return {name if name == "Ref" else f"Fn::{name}": read(node)}


TemplateLoader.add_multi_constructor("!", _intrinsic)
TEMPLATE = yaml.load((ROOT / "deploy" / "stack.yaml").read_text(), TemplateLoader)
STACK = TEMPLATE["Resources"]
ROLE = STACK["BoxRole"]["Properties"]["Policies"][0]["PolicyDocument"]["Statement"]
BOX = STACK["Box"]["Properties"]["LaunchTemplateData"]


def is_allowed(action, resource):
    def pattern(value):
        (inner,) = value.values()
        return re.sub(r"[${}]", "", inner if isinstance(inner, str) else ".".join(inner))

    return any(
        action in rule["Action"] and fnmatch.fnmatchcase(resource, pattern(allowed))
        for rule in ROLE
        for allowed in rule["Resource"]
    )


def call_of(request, body):
    """The action and the resource that IAM would be asked about."""
    if target := request.headers["X-Amz-Target"]:
        index = json.loads(body).get("IndexName")
        return f"dynamodb:{target.partition('.')[2]}", "Table.Arn" + f"/index/{index}" * bool(index)
    if key := unquote(urlsplit(request.path).path[1:].partition("/")[2]):
        verb = "Get" if request.command == "HEAD" else request.command.title()
        return f"s3:{verb}Object", f"Bucket.Arn/{key}"
    return "s3:ListBucket", "Bucket.Arn"


def test_the_role_allows_what_a_box_does_and_no_more(project, site, aws, monkeypatch):
    boto3.client("dynamodb").create_table(
        TableName=aws,
        **{k: v for k, v in STACK["Table"]["Properties"].items() if "Recovery" not in k},
    )
    project.settings |= {"STORE_URI": f"s3://{aws}", "INDEX_URI": f"dynamodb://{aws}"}
    project.settings |= {"ALLOWED_NETWORKS": "127.0.0.1/32", "SERVE_WORKER": False}
    project.run("provision")
    site["/"], calls = rich_page(), []

    def enforce(request, body):
        calls.append(call_of(request, body))
        return None if is_allowed(*calls[-1]) else (403, "AccessDenied")

    with front(os.environ["AWS_ENDPOINT_URL"], enforce) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        with project.serving() as origin:
            assert requests.post(f"{origin}/api/lists", site.url()).status_code == 202
            project.crawl(ARCHIVE=True)
            found = requests.post(f"{origin}/api/capture", params={"url": site.url()}).json()
            for link in [found["links"]["screenshot"], origin, f"{origin}/status"]:
                assert requests.get(link).ok
        assert json.loads(project.run("status", "--json").stdout)["fit"] == 1
        found = without_browser(**project.settings, SCORER_URI="none")  # as at the first boot
        assert [found[name][:2] for name in ("store", "index", "frontier")] == ["ok"] * 3
        assert ("dynamodb:Scan", "Table.Arn") not in calls
        for words in (["requeue"], ["forget", "127.0.0.1", "--yes"]):
            assert project.run(*words).returncode == 0
    assert [call for call in calls if not is_allowed(*call)] == []
    unused = {action for rule in ROLE for action in rule["Action"]} - {call[0] for call in calls}
    assert unused == {"secretsmanager:GetSecretValue"}, "that one is for the first boot"


@pytest.mark.parametrize("key", ["fleet/order.json", "models/a.json", "addons/a.js"])
def test_a_box_cannot_write_what_other_boxes_run(key):
    assert not is_allowed("s3:PutObject", f"Bucket.Arn/{key}")


def test_nothing_is_open_to_the_internet():
    parts = [resource.get("Properties", {}) for resource in STACK.values()]
    rules = [rule for part in parts for rule in part.get("SecurityGroupIngress", [])]
    assert rules
    assert all("SourceSecurityGroupId" in rule for rule in rules)
    assert set(STACK["Bucket"]["Properties"]["PublicAccessBlockConfiguration"].values()) == {True}
    assert BOX["MetadataOptions"]["HttpTokens"] == "required"


def test_the_default_and_the_documented_stack_fit_a_new_accounts_quota():
    defaults = {name: given.get("Default") for name, given in TEMPLATE["Parameters"].items()}
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    (words,) = re.findall("--parameter-overrides (.*)", manual)
    for chosen in (defaults, defaults | dict(word.split("=") for word in words.split())):
        (times,) = re.findall(r"\.(\d*)xlarge$", chosen["InstanceType"])
        assert 0 < int(chosen["Boxes"]) * int(times or 1) * 4 <= 5


STEPS = ["apt-get", "aws", "tar", "setup.sh", "runuser"]


def first_boot(folder, failing, times):
    """Runs the cloud-config in `folder`, with stand-ins for all that it calls."""
    text = re.sub(r"\$\{.*?}", "x", BOX["UserData"]["Fn::Base64"]["Fn::Sub"])
    config = yaml.safe_load(re.sub("/(etc|opt)/pagetruth", str(folder), text))
    assert config.keys() == {"write_files", "runcmd"}, "cloud-init would try a package only once"
    for file in config["write_files"]:
        Path(file["path"]).write_text(file["content"])
        Path(file["path"]).chmod(int(file["permissions"], 8))
    programs = Programs(folder / "bin", real=["grep", "mkdir", "seq"])
    for name in [*STEPS, "sleep", "poweroff"]:
        fault = f'[ "$(grep -c ^{name} {programs.folder}/calls)" -gt {times} ] || exit 100'
        programs.add(
            name, (fault if name == failing else "") + ("\necho secret" if name == "aws" else "")
        )
    (folder / "source" / "deploy").mkdir(parents=True)
    (folder / "source" / "deploy" / "setup.sh").symlink_to(programs.folder / "setup.sh")
    done = subprocess.run(config["runcmd"], env={"PATH": str(programs.folder)}, capture_output=True)
    return done.returncode, programs.calls()


@pytest.mark.parametrize("step", STEPS)
def test_a_first_boot_outlasts_a_step_that_fails_for_a_while(tmp_path, step):
    status, calls = first_boot(tmp_path, step, times=3)
    assert status == 0
    assert calls[-1].split()[-1] == "doctor"
    assert calls.count("sleep 30") == 3
    environment = (tmp_path / "environment").read_text()
    assert re.findall("FRONTIER_URI=(.*)", environment) == ["rediss://:secret@x:6379/0"]


@pytest.mark.parametrize("step", STEPS)
def test_a_box_that_cannot_be_set_up_powers_off_to_be_replaced(tmp_path, step):
    status, calls = first_boot(tmp_path, step, times=1000)
    assert status == 1
    assert calls[-1].strip() == "poweroff"
