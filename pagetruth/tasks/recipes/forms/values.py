"""Made-up values that suit a field. Addresses and phone numbers are reserved for examples."""

import functools
import math
import random
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta

import phonenumbers
from faker import Faker
from faker.config import AVAILABLE_LOCALES

from pagetruth.tasks.recipes.forms import phrases
from pagetruth.tasks.recipes.forms.fields import Field

TITLE = re.compile(r"(?i)title|subject|headline")
_DRAWS, _LONGEST_CODE = 6, 16
_HOME_LOCALES = {"en": "en_US", "ja": "ja_JP", "zh": "zh_CN", "ko": "ko_KR", "pt": "pt_BR"}
# The first that matches a field's words decides. Each names a method of `Values` or of Faker.
_MEANINGS = {
    "safe_email": r"\be ?mail|courriel|correo",
    "_phone": r"phone|\btel\b|mobile|\bfax\b|tel[eé]fon|téléphone",
    "_url": r"\bur[li]\b|web ?site|homepage|\blink\b",
    "name": r"(full|contact|display|real|(and|&) last) name|your name|^(author|recipient)$",
    "first_name": r"(first|given|fore) ?name|\bfname|vorname|prénom",
    "last_name": r"(last|family|sur) ?name|\blname|nachname|apellido",
    "user_name": r"user ?name|nick ?name|\bhandle\b",
    "_file_name": r"^file ?name|name (your|the|of the) file",
    "_version": r"version|\btag ?name",
    "safe_domain_name": r"\bhost|domain",
    "_path": r"\bpath\b",
    "_slug": r"slug|\b(repo(sitory)?|org(ani[sz]ation)?|team) ?name|branch|identifier",
    "company": r"company|organi[sz]ation|employer|business|firma|empresa|société",
    "job": r"job|occupation|profession",
    "postcode": r"\bzip|post(al)? ?code|\bplz\b|postleitzahl|code postal",
    "city": r"\bcity|\btown|location|destination|level2|stadt|\bort\b|ville|ciudad",
    "country": r"country|\bpays\b",
    "administrative_unit": r"\bstate\b|province|region|level1",
    "street_address": r"address|street|stra(ss|ß)e|adresse|dirección",
    "hex_color": r"colou?r",
    "_written_date": r"\bdate\b|birth|bday|deadline|\bdue\b|datum|fecha|yyyy",
    "_digits": r"\b(id|number|no\.?)$",
    "_number": r"amount|price|quantity|\bqty|\bcount\b|number|total|\bage\b|width|height|year",
    "_code": r"\bcode\b|\bsku\b|reference|coupon",
    "_sentence": r"descri|comment|message|\bnotes?\b|\bbio|summary|\bbody|content|intro|reason",
    "_keyword": r"\btags?\b|keyword|topic",
    "_name": r"\bname\b|\bnom\b|nombre",
}
_BY_TYPE = {"email": "safe_email", "tel": "_phone", "url": "_url", "number": "_number"}
_BY_EXAMPLE = {
    "_written_time": r"\d\d?:\d\d( ?[AP]M)?",
    "_written_date": r"\d{4}-\d\d-\d\d",
    "_number": r"\d{1,4}([.,]\d+)?",
}
_NUMBERS = {
    r"year": (1990, 2025),
    r"\bage\b": (18, 80),
    r"quantity|\bqty|count|guests|adults|rating": (1, 5),
    r"price|amount|total|spent|cost|budget": (10, 500),
}


class Values:
    """For one form, in the language of its page."""

    def __init__(self, language: str, rng: random.Random, is_about_person: bool = False) -> None:
        self._locale, self._rng = _locale_of(language), rng
        self._is_about_person = is_about_person
        self._fake = Faker(self._locale)
        self._fake.seed_instance(rng.random())
        self._is_english = self._locale.startswith("en")
        self._topic = rng.choice(phrases.TOPICS)
        """A form's title, name and description are about the same thing."""
        self._days: dict[tuple[int, int], date] = {}

    def texts_for(self, field: Field) -> list[str]:
        """The best first. The browser knows which of them meet the field's constraints."""
        meaning = meaning_of(field) or "_title"
        draw: Callable[[], object] = (
            functools.partial(getattr(self, meaning), field)
            if meaning.startswith("_")
            else getattr(self._fake, meaning, self._fake.city)
        )
        texts = [" ".join(str(draw()).replace('"', "").split()) for _ in range(_DRAWS)]
        plainer = [re.sub(r"\W", "", text) for text in texts]
        if meaning in {"_title", "_sentence", "_name"}:
            longer = [" ".join(texts[:count]) for count in range(2, _DRAWS + 1)]
            texts += [*longer, self._keyword(field).capitalize()]
        if meaning == "_digits":
            texts += [texts[0][:length] for length in range(8, 0, -1)]
        if field.pattern:
            # Made-up digits could be somebody's phone number.
            texts += plainer + (self._regrouped(plainer[0]) if meaning == "_phone" else [])
            texts += self._codes(field) if meaning not in _BY_TYPE.values() else []
        return [text for text in texts if text and text != field.value]

    def moment_for(self, field: Field) -> datetime:
        """For a native date or time input, within its limits."""
        clock = time(self._rng.randint(8, 18), self._rng.choice([0, 15, 30, 45]))
        if field.type == "time":
            low, high = (time.fromisoformat(t) if t else clock for t in (field.min, field.max))
            return datetime.combine(date.today(), max(low, min(clock, high)))
        day = self._day(field)
        first, last = (date.fromisoformat(t[:10]) if t else None for t in (field.min, field.max))
        if (first and day <= first) or (last and day >= last):
            span = min((last - first).days, 60) if first and last else 60
            away = timedelta(self._rng.randint(min(1, span), max(span - 1, min(1, span))))
            day = first + away if first else (last or day) - away
        return datetime.combine(day, clock)

    def _day(self, field: Field) -> date:
        words = f"{field.caption} {field.hints}".lower()
        is_past = re.search(r"last|seen|since|created|published", words)
        years = (-60, -20) if re.search("birth|bday", words) else (-2, -1) if is_past else (1, 1)
        year = date.today().year + self._rng.randint(*years)
        day = date(year, self._rng.randint(1, 9), self._rng.randint(1, 28))
        # A form asks for a start before its end, so each day follows the last.
        self._days[years] = self._days.get(years, day) + timedelta(self._rng.randint(2, 14))
        return self._days[years]

    def _written_date(self, field: Field) -> str:
        day, words = self._day(field), f"{field.placeholder} {field.caption} {field.help}".lower()
        shape = re.search(r"(dd|mm|yyyy)([./-])(dd|mm)\2(dd|yyyy)", words)
        form = shape[0] if shape else "yyyy-mm-dd"
        return day.strftime(form.replace("yyyy", "%Y").replace("mm", "%m").replace("dd", "%d"))

    def _written_time(self, field: Field) -> str:
        form = "%I:%M %p" if (field.value or field.placeholder).endswith("M") else "%H:%M"
        return time(self._rng.randint(8, 18), self._rng.choice([0, 30])).strftime(form)

    def _number(self, field: Field) -> str:
        words = f"{field.caption} {field.hints}".lower()
        usual = next((span for about, span in _NUMBERS.items() if re.search(about, words)), (2, 60))
        least, most = _float(field.min, -math.inf), _float(field.max, math.inf)
        low, high = max(usual[0], least), min(usual[1], most)
        if low >= high:
            low = least if field.min else most - 20
            high = min(most, low + max(20, abs(low)))
        step, base = _float(field.step, 1) or 1, _float(field.min, 0)
        steps = round((self._rng.uniform(low, high) - base) / step)
        return f"{base + steps * step:.10g}"

    def _phone(self, _: Field) -> str:
        region = self._locale.partition("_")[2]
        if region != "US" and (example := phonenumbers.example_number(region)):
            return phonenumbers.format_number(example, phonenumbers.PhoneNumberFormat.NATIONAL)
        return f"{self._rng.choice([202, 212, 312, 415, 617])}-555-01{self._rng.randrange(100):02}"

    def _url(self, field: Field) -> str:
        return f"https://{self._fake.safe_domain_name()}/{self._slug(field)}"

    def _path(self, field: Field) -> str:
        return f"/{self._slug(field)}"

    def _slug(self, _: Field) -> str:
        return self._topic.replace(" ", "-")

    def _file_name(self, field: Field) -> str:
        return f"{self._slug(field)}.md"

    def _version(self, _: Field) -> str:
        return self._fake.numerify("%.#.#")

    def _digits(self, _: Field) -> str:
        return self._fake.numerify("%########")

    def _code(self, _: Field) -> str:
        return self._fake.bothify("??-####").upper()

    def _name(self, field: Field) -> str:
        if self._is_about_person or "name" in field.autocomplete:
            return self._fake.name()
        return self._written(["{topic}"], 2).rstrip(".。")

    def _title(self, _: Field) -> str:
        return self._written(phrases.TITLES, 3).rstrip(".。")

    def _sentence(self, _: Field) -> str:
        return self._written(phrases.SENTENCES, 8)

    def _keyword(self, _: Field) -> str:
        return self._topic.split()[-1] if self._is_english else self._fake.word()

    def _written(self, templates: Sequence[str], length: int) -> str:
        """Other languages get about `length` random words."""
        fake = self._fake
        if not self._is_english:
            return fake.sentence(length)
        text = self._rng.choice(templates).format(
            topic=self._topic,
            month=fake.month_name(),
            weekday=fake.day_of_week(),
            first_name=fake.first_name(),
        )
        return text[0].upper() + text[1:]

    def _regrouped(self, digits: str) -> list[str]:
        area, exchange, line = digits[:3], digits[3:6], digits[6:]
        return [f"({area}) {exchange}-{line}", f"{area} {exchange} {line}", f"+1{digits}"]

    def _codes(self, field: Field) -> list[str]:
        """Shaped like the placeholder's example, like the pattern, or as plain runs."""
        example = re.sub(r"(?i)^(e\.?g\.?|example|ex\.)[:, ]*", "", field.placeholder)
        shapes = [re.sub(r"\d", "#", re.sub(r"[A-Za-z]", "?", example)), _shape_of(field.pattern)]
        shapes += [sign * length for sign in "#?" for length in range(_LONGEST_CODE, 0, -1)]
        codes = [self._fake.bothify(shape) for shape in shapes]
        return [cased for code in codes for cased in (code.upper(), code.lower())]


def meaning_of(field: Field) -> str | None:
    """None if its words do not say what it takes."""
    if field.type in _BY_TYPE:
        return _BY_TYPE[field.type]
    if field.kind == "editor" or field.type == "textarea":
        is_address = re.search("(?i)address", field.caption)
        return "street_address" if is_address else "_sentence"
    # What a person reads counts before what the markup says.
    for words in (field.autocomplete.replace("-", " "), field.caption, field.placeholder):
        if meaning := _meaning_in(words):
            return meaning
        if TITLE.search(words):
            return "_title"
    example = field.value or field.placeholder
    alike = (meaning for meaning, shape in _BY_EXAMPLE.items() if re.fullmatch(shape, example))
    return next(alike, None) or _meaning_in(field.hints.removesuffix(" id"))


def _meaning_in(words: str) -> str | None:
    return next((m for m, about in _MEANINGS.items() if re.search(about, words.lower())), None)


def _shape_of(pattern: str) -> str:
    r"""`[A-Z]{2}-\d{3}` gives `??-###`."""
    shape = re.sub(r"\\w|\[[^\]]*[a-zA-Z]-[^\]]*\]", "?", re.sub(r"[\^$()?]", "", pattern))
    shape = re.sub(r"\\d|\[[^\]]*\]", "#", shape).replace(r"\s", " ").replace("\\", "")
    shape = re.sub(r"(.)[+*]", r"\1{4}", shape)
    return re.sub(r"(.)\{(\d\d?)(,\d*)?\}", lambda found: found[1] * int(found[2]), shape)


def _float(text: str, otherwise: float) -> float:
    return float(text) if re.fullmatch(r"-?\d*\.?\d+", text) else otherwise


def _locale_of(language: str) -> str:
    code, _, region = language.lower().partition("-")
    wanted = [f"{code}_{region.upper()}", _HOME_LOCALES.get(code), f"{code}_{code.upper()}"]
    wanted += [locale for locale in sorted(AVAILABLE_LOCALES) if locale.startswith(f"{code}_")]
    return next((locale for locale in wanted if locale and locale in AVAILABLE_LOCALES), "en_US")
