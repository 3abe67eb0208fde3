"""Labels made in the app on moto's S3 and DynamoDB reach other machines whole."""

import json

from playwright.sync_api import expect

import pagetruth
from tests.store.trajectories import made_up_shot
from tests.web.browsing import give_name, idle, press, upload_labels, visit


def test_a_renamed_and_settled_label_reaches_another_machine(project, aws, page, tmp_path):
    project.settings |= {"STORE_URI": f"s3://{aws}", "INDEX_URI": f"dynamodb://{aws}"}
    project.run("provision")
    with pagetruth.open_dataset(f"s3://{aws}", index=f"dynamodb://{aws}") as dataset:
        page_id = dataset.add(made_up_shot()).row.id
    with project.serving(SERVE_WORKER=False) as origin:
        press(visit(page, f"{origin}/pages/{page_id}"), "f")
        give_name(page, "José")
        page.goto(f"{origin}/overview")
        upload_labels(page, f"id,label,reason,by\n{page_id},unfit,Login wall,Bob".encode())
        expect(page.get_by_role("status")).to_contain_text("1 added")
        visit(page, f"{origin}/pages/{page_id}").get_by_role("button", name="Settle as fit").click()
        idle(page)
        exported = page.request.get(f"{origin}/labels.csv").body()

    project.environment["XDG_STATE_HOME"] = str(tmp_path / "another machine")
    assert json.loads(project.run("status", "--json").stdout)["captured"] == 1
    project.run("labels", "export", tmp_path / "labels.csv")
    assert (tmp_path / "labels.csv").read_bytes() == exported
    with project.serving(SERVE_WORKER=False) as origin:
        visit(page, f"{origin}/pages/{page_id}")
    expect(page.locator("#shot")).to_be_visible()
    expect(page.locator("#dispute")).to_be_hidden()
    expect(page.locator("#labels ol li")).to_contain_text(
        ["José labelled it fit", "Bob labelled it unfit (login wall), imported by José", "settled"]
    )
