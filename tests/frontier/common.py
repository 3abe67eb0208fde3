from pagetruth.frontier import Plan
from pagetruth.net.urls import parse_url

PLAN = Plan(max_depth=2, pages_per_site=50, viewports=("desktop",))


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def addresses(*texts):
    return [parse_url(text) for text in texts]
