# mypy: ignore-errors
# ruff: noqa: E402
"""Creates the database and the museum's content. Takes the admin's name and password."""

import io
import random
import sys
from datetime import date, timedelta

import django

django.setup()

from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone
from PIL import Image as Pillow
from PIL import ImageDraw
from wagtail.contrib.forms.models import FormSubmission
from wagtail.contrib.redirects.models import Redirect
from wagtail.contrib.search_promotions.models import Query, SearchPromotion
from wagtail.documents.models import Document
from wagtail.images.models import Image
from wagtail.models import Collection, Locale, Page, Site, Workflow

from .models import ArticlePage, Author, FormField, FormPage, OpeningHours, SectionPage

_PEOPLE = ["Mara Lindqvist", "Tomas Ferreira", "Priya Raman", "Kenji Watanabe", "Amara Okafor"]
_TOPICS = ["lighthouses", "sea charts", "the herring fleet", "ship models", "knots", "old ferries"]
_SECTIONS = {
    "Exhibitions": "A century of {}",
    "News": "New finds shed light on {}",
    "Learning": "Family workshop: {}",
}
_SENTENCES = [
    "The display brings together objects from <b>twelve</b> private collections.",
    "Guided tours start at the main entrance every hour.",
    "Most of the pieces have never been shown before.",
    "Entry is free for children and for members.",
    "Our volunteers spent two winters on the restoration.",
]
rng = random.Random(1)


def picture(title: str) -> ContentFile:
    def colour() -> tuple[int, ...]:
        return tuple(rng.randrange(40, 230) for _ in range(3))

    image = Pillow.new("RGB", (640, 420), colour())
    draw = ImageDraw.Draw(image)
    draw.circle((rng.randrange(640), 110), 60, colour())
    draw.rectangle((0, 280, 640, 420), colour())
    draw.polygon([(240, 300), (340, 90), (400, 300)], "white")
    file = io.BytesIO()
    image.save(file, "PNG")
    return ContentFile(file.getvalue(), f"{title}.png")


def paragraph() -> str:
    return f"<p>{' '.join(rng.sample(_SENTENCES, 3))}</p>"


def add_users(admin_name: str, password: str) -> list[User]:
    users = [User.objects.create_superuser(admin_name, password=password)]
    users += [User.objects.create_user(name.split()[0].lower()) for name in _PEOPLE[1:]]
    for user, name in zip(users, _PEOPLE, strict=True):
        user.first_name, user.last_name = name.split()
        user.email = f"{user.username}@example.com"
        user.save()
        user.groups.add(rng.choice(Group.objects.order_by("id")))
        Author.objects.create(name=name, email=user.email)
    return users


def add_media() -> None:
    root = Collection.get_first_root_node()
    collections = [root.add_child(name=name) for name in ("Archive", "Press")]
    for topic in _TOPICS:
        title = topic.capitalize()
        for collection in collections:
            image = Image.objects.create(
                title=f"{title} ({collection.name})", file=picture(title), collection=collection
            )
            image.tags.add(topic)
        file = ContentFile(paragraph().encode(), f"{title}.txt")
        Document.objects.create(title=f"Leaflet on {topic}", file=file)


def add_articles(home: Page, users: list[User]) -> None:
    for name, title in _SECTIONS.items():
        section = home.add_child(instance=SectionPage(title=name, intro=paragraph()))
        section.save_revision(users[0], log_action=True).publish(users[0])
        for number, topic in enumerate(_TOPICS):
            user = rng.choice(users)
            page = ArticlePage(
                title=title.format(topic),
                date=date(2025, 1, 1) + timedelta(days=rng.randrange(365)),
                owner=user,
                live=False,
                author_id=users.index(user) + 1,
                image_id=2 * number + 1,
                leaflet_id=number + 1,
                body=[("heading", "What to expect"), ("text", paragraph())],
            )
            section.add_child(instance=page)
            page.save_revision(user, log_action=True)
            page.body.append(("text", paragraph()))
            revision = page.save_revision(users[0], log_action=True)
            if number < 4:
                revision.publish(users[0])
            elif number == 4:
                Workflow.objects.get().start(page, user)
            if number == 3:
                lock = {"locked": True, "locked_by": users[0], "locked_at": timezone.now()}
                Page.objects.filter(id=page.id).update(**lock)
        Redirect.add_redirect(f"/old/{section.slug}", section)
        SearchPromotion.objects.create(query=Query.get(name), page=section, description=name)


def add_form(home: Page) -> None:
    page = FormPage(title="Book a tour")
    page.form_fields = [
        FormField(label="Name", field_type="singleline"),
        FormField(label="Visitors", field_type="number"),
    ]
    home.add_child(instance=page).save_revision().publish()
    for name in _PEOPLE:
        answers = {"name": name, "visitors": rng.randint(2, 30)}
        FormSubmission.objects.create(page=page, form_data=answers)


def main() -> None:
    call_command("makemigrations", "cms")
    call_command("migrate")
    users = add_users(*sys.argv[1:])
    add_media()
    site = Site.objects.get()
    welcome = site.root_page
    home = SectionPage(title="Harbor Museum", intro=paragraph())
    site.root_page = Page.get_first_root_node().add_child(instance=home)
    site.save()
    add_articles(home, users)
    add_form(home)
    welcome.delete()
    Locale.objects.create(language_code="de")
    OpeningHours.load()
    call_command("rebuild_references_index")


if __name__ == "__main__":
    main()
