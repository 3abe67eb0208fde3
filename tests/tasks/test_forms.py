"""Filling in forms, choosing and searching."""

import random
import re
from urllib.parse import parse_qs

import pytest

from pagetruth.tasks.attempt import DropError
from pagetruth.tasks.checks import holds
from pagetruth.tasks.recipes.forms import phrases
from pagetruth.tasks.recipes.forms.fields import Button, Form, ask, reach_field, read_forms
from pagetruth.tasks.recipes.forms.filling import Filler
from pagetruth.tasks.recipes.forms.forms import fill_forms
from pagetruth.tasks.recipes.forms.planning import plan_for
from pagetruth.tasks.recipes.forms.search import search, search_lists
from pagetruth.tasks.recipes.forms.sending import send_buttons
from pagetruth.tasks.recipes.forms.values import Values
from pagetruth.tasks.recipes.forms.wording import Entry, sent_goal, thing_created
from tests.support.web import Answer

pytestmark = pytest.mark.browser

TICKETS = """<!doctype html><title>Tickets</title>
<button onclick="box.showModal()">New ticket</button>
<dialog id=box><form method=post action=/tickets>
<p><label>Title <input name=title required autofocus></label>
<p><button>Save</button></form></dialog>"""
WIDGETS = """<!doctype html><style>label,[role=option]{display:block;margin:6px}</style>
<label>Room <input name=room value=old pattern="[A-Z]{2}-\\d{3}"></label>
<label>Arrival <input type=date name=arrival min=2031-05-01 max=2031-05-09></label>
<label>Size <select name=size><option value="">Select one<option value=l>Large</select></label>
<label>Volume <input type=range name=volume value=0></label>
<div><label>Fruit</label><div role=combobox tabindex=0 id=fruit onclick="list.hidden=false"
  style="border:1px solid;width:200px">Choose a fruit</div></div>
<div role=listbox id=list hidden onclick="fruit.innerText=event.target.innerText;list.hidden=true">
  <div role=option>Apple</div><div role=option>Pear</div></div>
<label>Red <input type=range max=255 value=128 oninput="red.value=value"></label>
<output id=red>128</output>
<label><input type=checkbox role=switch>Reduced motion <span>Off</span></label>
<label><input type=checkbox>Turn Sound Off</label>
<label>Due date <input id=due readonly onclick="days.hidden=false"></label>
<div contenteditable style="border:1px solid;height:60px"></div>
<div id=days hidden style="width:200px" onclick="due.value='May '+event.target.innerText">DAYS</div>
""".replace("DAYS", " ".join(f"<span>{day}</span>" for day in range(1, 32)))
CONSTRAINED = """<!doctype html><form>
<input type=number min=100 max=200 step=25 placeholder=Weight><input placeholder=Contact type=email>
<input placeholder=Phone type=tel pattern="\\d{10}"><input placeholder=Subject maxlength=12>
<textarea placeholder=Message minlength=90></textarea></form>"""
CREDENTIALS = """<!doctype html><title>Your profile</title>
<form><input placeholder=Alias><input type=password placeholder=Password><button>Go</button></form>
<form><input placeholder=Holder><input placeholder="Card number"><button>Pay</button></form>
<form><input placeholder=Email><button>Sign in</button></form>
<form><input placeholder=Email><input placeholder=City><button>Save</button></form>
<form><input placeholder=Email required><input type=password><button>Join</button></form>
<form><input placeholder=Reason><button>Delete project</button></form>"""
WEBHOOK = """<!doctype html><style>label{display:block}</style><form method=post action=/hooks>
<title>Settings</title><div style="height:0;overflow:hidden"><input name=decoy_username></div>
<label>Target URL <input name=url type=url required></label><label>Title <input name=title></label>
<label>Authorization header <input name=header></label><label>Icon * <input type=file></label>
<label>Secret <input name=secret type=password></label><button>Add webhook</button></form>"""
BOOKS = """<!doctype html><input type=search placeholder="Filter books" oninput="
  for (book of document.querySelectorAll('li')) book.hidden = !book.innerText.includes(value)">
<h2>4 Available</h2><h2>0 Borrowed</h2>
<ul><li>Northern lights<li>Silent harbours<li>Paper gardens<li>Winter trains</ul>"""


def first_of(recipe):
    async def work(attempt):
        proposal = next(iter(recipe(attempt.page, attempt.environment, random.Random(1))))
        return await proposal.run(attempt), [step.action for step in attempt.steps]

    return work


def answer_tickets(site, page):
    def answer():
        [title] = parse_qs(site.headers_of("/tickets")["body"])["title"]
        return Answer(f"<!doctype html>{page.format(title=title)}")

    site["/"], site["/tickets"] = TICKETS, answer


def test_a_form_that_a_button_opens_is_sent_in_a_disposable_application(workshop, site):
    answer_tickets(site, "<h1>{title}</h1>")
    page, _ = workshop.make(site.url(), [fill_forms], count=1, disposable=True)
    [trajectory] = page.record.trajectories
    title = trajectory.steps[1].action.text
    assert [step.action.type for step in trajectory.steps] == ["click", "type", "click"]
    assert trajectory.goal.endswith(f' ticket titled "{title}".')
    assert {c.value for c in trajectory.check} == {"POST /tickets", site.url("/tickets"), title}


def test_a_form_that_the_application_refuses_is_dropped(workshop, site):
    answer_tickets(site, '<p class="field-error">{title} is taken</p>')
    with pytest.raises(DropError, match="refused"):
        workshop.attempt(site.url(), first_of(fill_forms), disposable=True)


def test_on_the_live_web_a_form_is_only_filled_in(workshop, site):
    site["/"] = TICKETS
    goal, actions = workshop.attempt(site.url(), first_of(fill_forms))
    assert [action.type for action in actions] == ["click", "type"]
    assert f'"{actions[1].text}"' in goal.words
    assert re.search("submit|unsent", goal.words)
    assert [condition.type for condition in goal.check] == ["value"]


def test_each_kind_of_field_takes_its_own_steps(workshop, site):
    async def work(attempt):
        rng, done = random.Random(1), {}
        filler = Filler(attempt, Values("en", rng), rng)
        for field in [field for form in await read_forms(attempt) for field in form.fields]:
            attempt.steps.clear()
            entry = await filler.fill(*await reach_field(attempt, field))
            assert await holds(entry.check, attempt.session, attempt.traffic)
            done[entry.name] = entry.value, [s.action.key or s.action.type for s in attempt.steps]
        return done

    site["/"] = WIDGETS
    done = workshop.attempt(site.url(), work)
    assert re.fullmatch(r"[A-Z]{2}-\d{3}", done["Room"][0])
    assert done["Room"][1] == ["click", "Control+a", "type"]
    assert re.fullmatch(r"05/0\d/2031", done["Arrival"][0])
    assert done["Size"] == ("Large", ["select"])
    assert done["Volume"] == ("its maximum", ["click", "End"])
    assert 40 < abs(int(done["Red"][0]) - 128) < 90
    assert {"Reduced motion", "Turn Sound Off"} <= done.keys()
    assert done["Fruit"][0] in {"Apple", "Pear"}
    assert re.fullmatch(r"May \d+", done["Due date"][0])
    assert done[""][1] == ["click", "type"]


def test_a_forms_second_date_follows_its_first(workshop, site):
    site["/"] = "<label>Start <input type=date></label><label>End <input type=date></label>"
    [form] = workshop.attempt(site.url(), read_forms)
    for seed in range(20):
        start, end = map(Values("en", random.Random(seed)).moment_for, form.fields)
        assert start.date() < end.date()


def test_a_field_of_unknown_meaning_gets_a_value_like_its_own(workshop, site):
    site["/"] = "<label>Opens <input value=10:00></label><label>Depth <input value=3.5></label>"
    [form], values = workshop.attempt(site.url(), read_forms), Values("en", random.Random(1))
    opens, depth = (values.texts_for(field)[0] for field in form.fields)
    assert re.fullmatch(r"\d\d:\d\d", opens)
    assert depth.isdigit()


def test_values_meet_their_constraints_and_belong_to_nobody(workshop, site):
    async def work(attempt):
        [form], values = await read_forms(attempt), Values("en", random.Random(1))
        return [
            await ask(attempt, "firstValid", f.selector, values.texts_for(f)) for f in form.fields
        ]

    site["/"] = CONSTRAINED
    weight, mail, phone, subject, message = workshop.attempt(site.url(), work)
    assert weight in {"100", "125", "150", "175", "200"}
    assert re.search(r"@example\.(com|org|net)$", mail)
    assert re.fullmatch(r"\d{3}55501\d\d", phone)
    assert len(subject) <= 12
    assert len(message) >= 90
    [topic] = [topic for topic in phrases.TOPICS if topic in message]
    assert subject.lower() in topic


def test_credentials_are_left_alone_and_nothing_is_destroyed(workshop, site):
    async def work(attempt):
        forms = await read_forms(attempt)
        return [plan_for(attempt, form, "form", "", random.Random(1)) for form in forms]

    site["/"] = CREDENTIALS
    password, card, sign_in, own, join, deletion = workshop.attempt(
        site.url(), work, disposable=True
    )
    assert [password, card, sign_in, join] == [None] * 4
    assert [field.words for field in own.fields] == ["City"]
    assert own.button is None
    assert deletion.button is None


def test_a_form_is_sent_once_without_its_optional_secret_and_obscure_fields(workshop, site):
    site["/"], site["/hooks"] = WEBHOOK, "<!doctype html><h1>Webhooks</h1><p>One is active."
    page, maker = workshop.make(site.url(), [fill_forms], count=3, disposable=True)
    assert len(page.record.trajectories) == 1
    assert maker.dropped.keys() == {"repeat"}
    assert parse_qs(site.headers_of("/hooks")["body"]).keys() == {"url", "title"}


def test_the_main_button_sends_a_form():
    captions = ["Create Tag Only", "Save Draft", "Publish Release"]
    buttons = [Button(selector="", boxes=[], caption=words, submits=True) for words in captions]
    assert send_buttons(Form([], buttons))[0].caption == "Publish Release"


def test_a_goal_names_one_of_several_buttons():
    entries = [Entry("typed", "Redirect from", "/old", [])]
    goal = sent_goal(entries, "", ["Save", "Save and continue"], "", random.Random(1))
    assert '"Redirect from"' in goal
    assert goal.endswith(' with "Save".')


def test_a_link_leads_to_a_list_whose_own_box_is_searched(workshop, site):
    around = '<!doctype html><nav><input type=search placeholder="Filter books"></nav>'
    site["/"] = f"{around}<h1>Library</h1><a href=/books>Books</a>"
    site["/books"] = BOOKS.replace("<!doctype html>", f"{around}<main><header>").replace(
        "<ul>", "</header><ul>"
    )
    goal, actions = workshop.attempt(site.url(), first_of(search_lists), disposable=True)
    assert [action.type for action in actions] == ["click", "click", "type"]
    assert '"Books"' in goal.words
    assert goal.words.endswith(' in the "Filter books" box above the list.')


def test_a_list_is_filtered_by_one_of_its_own_words(workshop, site):
    site["/"] = BOOKS
    goal, actions = workshop.attempt(site.url(), first_of(search))
    word = actions[-1].text
    assert [action.type for action in actions] == ["click", "type"]
    assert goal.kind == "filter"
    assert f'"{word}"' in goal.words
    assert re.search(f"<li>{goal.check[1].value}<", BOOKS)


@pytest.mark.parametrize(
    ("label", "thing"),
    [
        ("Create Issue", "issue"),
        ("Add API client", "API client"),
        ("New: Redirect", "redirect"),
        ("Add to cart", ""),
        ("Save", ""),
    ],
)
def test_what_a_button_creates(label, thing):
    assert thing_created(label) == thing


def test_a_link_that_is_no_url_costs_a_page_none_of_its_forms(workshop, site):
    site["/"] = '<!doctype html><a href="http://[host]/new">New note</a><form><label>Title <input>'
    page, _ = workshop.make(site.url(), [fill_forms], count=2)
    assert len(page.record.trajectories) == 1
