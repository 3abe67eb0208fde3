import json

import numpy as np
import pytest

from classifier.examples import shipped_examples
from classifier.metrics import measure
from classifier.model import Model
from pagetruth.records.errors import InputError
from pagetruth.store.captures import Capture
from tests.browser.capturing import capture_all
from tests.support.web import Site, rich_page

PROSE = "".join(
    f"<p>Step {n}. When a visitor follows an old link, the server looks for the file, fails to "
    "find it, and answers with a status that tells browsers and search engines what has happened. "
    "A redirect to the nearest page keeps that visitor, and takes a line to set up.</p>"
    for n in range(8)
)
SITE = rich_page()
VIEWPORTS = ["desktop", "mobile"]


def framed(content):
    return SITE[: SITE.index("</header>") + 9] + content + SITE[SITE.index("<footer") :]


PAGES = {
    "rich": (SITE, True, "styled as intended"),
    "plain": (
        f"<title>Notes</title><h1>Notes on links</h1>{PROSE}",
        True,
        "plenty of text of its own",
    ),
    "about-404": (
        framed(f"<h1>Fixing 404 Not Found errors</h1>{PROSE}"),
        True,
        "plenty of text of its own",
    ),
    "soft-404": (
        framed("<h1>We could not find that page</h1><p>Sorry.</p>"),
        False,
        "reads like an error page",
    ),
    "czech-404": (
        framed("<h1>Tady nic není</h1><p>Zkuste jinou adresu.</p>"),
        False,
        "few elements besides header and footer",
    ),
    "sign-in": (
        "<h1>Log in</h1><input><input type=password><button>Log in</button>",
        False,
        "little but a sign-in form",
    ),
    "parked": (
        "<h1>Buy this domain</h1><a href=/>Insurance</a>",
        False,
        "reads like a parked or default page",
    ),
    "blank": ("", False, "the first screen is nearly empty"),
    "veiled": (
        SITE + "<div style='position:fixed;inset:0;background:#fff'>Wait</div>",
        False,
        "content is hidden or under an overlay",
    ),
    "modal": (
        SITE + "<dialog id=d>Where do you live? <button>North</button></dialog>"
        "<style>::backdrop {background:#0009}</style><script>d.showModal()</script>",
        False,
        "content is hidden or under an overlay",
    ),
    "black-below": (
        SITE + "<div style='height:500vh;background:#000'></div>",
        False,
        "long stretches of it are blank",
    ),
    "no-pictures": (
        framed(
            "<h1>Our cakes</h1>"
            + "<p><img src=/gone.jpg width=340 height=300><br>Baked today, with butter.</p>" * 6
        ),
        False,
        "many pictures are missing",
    ),
}


@pytest.fixture(scope="module")
def shots():
    with Site() as site:
        site.answers |= {f"/{name}": html for name, (html, *_) in PAGES.items()}
        return capture_all(
            {(name, at): (site.url(f"/{name}"), at) for at in VIEWPORTS for name in PAGES}
        )


@pytest.fixture(scope="module")
def model():
    return Model.shipped()


@pytest.mark.parametrize("viewport", VIEWPORTS)
@pytest.mark.parametrize("name", PAGES)
def test_the_shipped_model_tells_fit_from_unfit_and_says_why(shots, model, name, viewport):
    shot, (_, fit, reason) = shots[name, viewport], PAGES[name]
    score = model.score(Capture(shot.record, shot.screenshot))
    assert score.fit == fit
    assert score.model == model.version
    assert reason in score.reasons


def test_the_table_gives_the_model_cards_accuracy_on_unseen_sites():
    from classifier.training import folds_of, train

    examples = shipped_examples()
    folds = folds_of(examples)
    assert len({(e.group, fold) for e, fold in zip(examples, folds, strict=True)}) == len(
        {e.group for e in examples}
    )
    real, fit = (
        np.array([e.source == "real" for e in examples]),
        np.array([e.fit for e in examples]),
    )
    found = measure(fit[real], train(examples).unseen_scores[real])
    assert len(examples) >= 1500
    assert found.balanced_accuracy >= 0.93
    assert found.calibration_error <= 0.03


def test_a_model_with_other_features_is_refused_by_name():
    content = json.loads(Model.shipped().content)
    content["learner"]["feature_names"][0] = "shoe_size"
    with pytest.raises(InputError, match=r"old\.json.*shoe_size"):
        Model(json.dumps(content).encode(), "old.json")
