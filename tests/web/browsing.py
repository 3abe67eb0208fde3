"""Using the review app in a browser."""

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
TOKEN = "0123456789abcdef"


def idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def visit(page, url):
    """A capture's page or the queue, once it has loaded."""
    page.goto(url)
    idle(page)
    return page


def press(page, key):
    idle(page)
    page.keyboard.press(key)
    idle(page)


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Enter")


def upload_labels(page, content, name="labels.csv"):
    """On the overview."""
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("A file of labels").set_input_files(file)
    page.get_by_role("button", name="Import").click()


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
