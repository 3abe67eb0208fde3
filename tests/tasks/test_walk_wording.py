"""The goals of walks."""

import random

import pytest

from pagetruth.tasks.recipes.walks.offers import Name
from pagetruth.tasks.recipes.walks.wording import Effect, Move, goal_words


class FirstForms(random.Random):
    def choice(self, forms):
        return forms[0]

    def random(self):
        return 0.9


def moves_of(way):
    steps = (step.split(" ", 1) for step in way.split(" > "))
    return [Move(Name(words), Effect(effect)) for effect, words in steps]


@pytest.mark.parametrize(
    ("way", "goal"),
    [
        ('page "A" > page "B"', 'Go to "A" and open "B".'),
        ('page "A" > page "B" > page "C"', 'Go to "A", then to "B", and open "C".'),
        ('menu "A" > menu "B" > page "C"', 'In the "A" menu, under "B", open "C".'),
        ('page "A" > tab "B" > section "C"', 'Go to "A" and expand "C" in the "B" tab.'),
        (
            'menu avatar > page "A" > menu "Filter" > filter "B"',
            'Go to "A" in the avatar menu and filter the list by "B".',
        ),
        ('menu more > filter "A"', 'Use the more menu to filter the list by "A".'),
        (
            'filter "A" > menu "Sort" > sort "B"',
            'Filter the list by "A" and sort it by "B".',
        ),
    ],
)
def test_a_goal_reads_in_the_order_of_its_steps(way, goal):
    assert goal_words(moves_of(way), FirstForms()) == goal


def test_nobody_is_taken_to_a_page_in_a_menu():
    moves = moves_of('menu avatar > page "A"')
    goals = {goal_words(moves, random.Random(seed)) for seed in range(200)}
    assert not [goal for goal in goals if "take me" in goal.lower()]
