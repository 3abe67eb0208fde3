# mypy: ignore-errors
from django.db import models
from modelcluster.fields import ParentalKey
from wagtail import blocks
from wagtail.admin.panels import InlinePanel
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.contrib.settings.models import BaseGenericSetting, register_setting
from wagtail.contrib.table_block.blocks import TableBlock
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page
from wagtail.snippets.models import register_snippet

_OPTIONAL = {"null": True, "blank": True, "on_delete": models.SET_NULL, "related_name": "+"}


@register_snippet
class Author(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField()
    portrait = models.ForeignKey("wagtailimages.Image", **_OPTIONAL)

    def __str__(self) -> str:
        return self.name


@register_setting
class OpeningHours(BaseGenericSetting):
    opens = models.TimeField(default="10:00")
    closes = models.TimeField(default="17:00")
    open_on_mondays = models.BooleanField(default=False)


class SectionPage(Page):
    template = "cms/page.html"
    intro = RichTextField(blank=True)
    content_panels = [*Page.content_panels, "intro"]


class ArticlePage(Page):
    template = "cms/page.html"
    date = models.DateField()
    featured = models.BooleanField(default=False)
    author = models.ForeignKey(Author, **_OPTIONAL)
    image = models.ForeignKey("wagtailimages.Image", **_OPTIONAL)
    leaflet = models.ForeignKey("wagtaildocs.Document", **_OPTIONAL)
    body = StreamField(
        [("heading", blocks.CharBlock()), ("text", blocks.RichTextBlock()), ("table", TableBlock())]
    )
    content_panels = [
        *Page.content_panels,
        "date",
        "featured",
        "author",
        "image",
        "leaflet",
        "body",
    ]


class FormField(AbstractFormField):
    page = ParentalKey("FormPage", on_delete=models.CASCADE, related_name="form_fields")


class FormPage(AbstractForm):
    template = landing_page_template = "cms/page.html"
    content_panels = [*Page.content_panels, InlinePanel("form_fields", label="Field")]
