"""A small generated social site, as the CSV files that an analyst would export."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from supernet.generation.drawing import Urns
from supernet.model.errors import InputError
from supernet.model.options import Count, Seed
from supernet.model.result import analysis
from supernet.model.streams import stream

# A community has a hobby and four topics; a topic is three interests.
HOBBIES = {
    "Outdoors": "bouldering ropes crags hiking camping maps kayaking rivers sailing birding owls wetlands",
    "Music": "jazz saxophone swing techno synths vinyl opera choirs piano folk banjo fiddle",
    "Cooking": "sourdough pastry ovens curry spices lentils espresso tea roasting pickling kimchi jam",
    "Games": "chess openings puzzles speedruns arcades consoles dice miniatures quests poker bridge rummy",
    "Making": "lathes joinery timber knitting wool looms soldering robots sensors pottery glazes kilns",
    "Science": "telescopes comets planets fossils minerals caves primes geometry proofs fungi mosses ferns",
}
POPULAR = ("news", "photos", "travel", "films")
OPEN_GROUPS = ("Announcements", "Newcomers", "Marketplace")
CITIES = ("Lisbon", "Oslo", "Kyoto", "Quito", "Accra")
TOPICS, INTERESTS_A_TOPIC, CIRCLE_SIZE, FEWEST_USERS = 4, 3, 25, 48

_INTERESTS = np.array([*" ".join(HOBBIES.values()).split(), *POPULAR])
_ALL_TOPICS = len(HOBBIES) * TOPICS


@analysis
def generate_site(folder: Path, *, users: Count = 600, rng: Seed = 0) -> list[Path]:
    """Write a small generated social site as CSV files.

    Six communities are planted, each made of circles of about 25 users who share a topic and two groups.
    Friendships, replies and likes mostly stay inside them; the layer `noise` ignores them, as cities do.

    Args:
        users: How many users the site has.
        rng: The random seed.
    """
    if users < FEWEST_USERS:
        raise InputError(f"users is {users}: six communities need {FEWEST_USERS} or more.")
    site = _Site.plant(users, stream(rng, "site"))
    tables = {"entities": _entities(site), **_layers(site), **_tastes(site), "groups": _groups(site)}
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    return [folder / f"{name}.csv" for name in tables]


@dataclass(frozen=True)
class _Site:
    """Each user's id, circle and heavy-tailed activity, which is 1 on average."""

    ids: np.ndarray
    circle: np.ndarray
    activity: np.ndarray
    random: np.random.Generator

    @classmethod
    def plant(cls, users: int, random: np.random.Generator) -> "_Site":
        ids = np.array([f"u{number:04d}" for number in range(1, users + 1)])
        circles = _ALL_TOPICS * max(1, round(users / CIRCLE_SIZE / _ALL_TOPICS))
        sizes = np.linspace(1.25, 0.75, _ALL_TOPICS)[np.arange(circles) % _ALL_TOPICS]
        circle = np.searchsorted(np.cumsum(sizes) / sizes.sum(), (np.arange(users) + 0.5) / users)
        activity = np.minimum(1 + random.pareto(1.8, users), np.sqrt(users))
        return cls(ids, random.permutation(circle), activity / activity.mean(), random)

    @property
    def topic(self) -> np.ndarray:
        return self.circle % _ALL_TOPICS

    @property
    def community(self) -> np.ndarray:
        return self.topic // TOPICS

    def actors(self, mean: float) -> np.ndarray:
        """Each user once or more: about `mean` times, and the active ones more often."""
        return np.repeat(np.arange(len(self.ids)), 1 + self.random.poisson((mean - 1) * self.activity))

    def some(self, share: float) -> np.ndarray:
        return np.flatnonzero(self.random.random(len(self.ids)) < share)

    def peers(self, users: np.ndarray, circle: float, community: float) -> np.ndarray:
        """For each user, someone from their circle or community with these chances, or else anyone."""
        scopes = self.circle, self.community, np.zeros_like(self.circle)
        drawn = [Urns(scope, self.activity).draw(scope[users], self.random) for scope in scopes]
        return np.choose(np.digitize(self.random.random(len(users)), [circle, circle + community]), drawn)


def _entities(site: _Site) -> pd.DataFrame:
    count = len(site.ids)
    colours = site.random.choice(["amber", "teal", "grey", "red", "plum", "mint", "gold", "blue"], count)
    animals = site.random.choice(["otter", "heron", "lynx", "newt", "moth", "yak", "crab", "toad"], count)
    return pd.DataFrame(
        {
            "id": site.ids,
            "name": colours + "_" + animals + "_" + np.arange(1, count + 1).astype(str),
            "city": site.random.choice(CITIES, count),
            "planted": np.array(list(HOBBIES))[site.community],
        }
    )


def _layers(site: _Site) -> dict[str, pd.DataFrame]:
    random, count = site.random, len(site.ids)
    asking = site.actors(6)
    friends = np.unique(np.sort([asking, site.peers(asking, 0.35, 0.42)], axis=0), axis=1)
    friends = friends[:, friends[0] != friends[1]]

    def interactions(mean: float, along_friendships: float) -> np.ndarray:
        """Ties among peers and along some friendships, of which some are returned."""
        actors = site.actors(mean)
        both_ways = np.hstack([friends, friends[::-1]])
        along = both_ways[:, random.random(both_ways.shape[1]) < along_friendships]
        ties = np.hstack([along, [actors, site.peers(actors, 0.25, 0.4)]])
        return np.hstack([ties, ties[::-1, random.random(ties.shape[1]) < 0.15]])

    def weighted(ties: np.ndarray) -> pd.DataFrame:
        ties = ties[:, ties[0] != ties[1]]
        return _table(site.ids[ties[0]], site.ids[ties[1]], random.geometric(0.55, len(ties[0])))

    reply, like = weighted(interactions(4, 0.3)), weighted(interactions(5, 0.35))
    seconds = random.integers(0, 181 * 86_400, len(reply)).astype("timedelta64[s]")
    reply["time"] = np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + seconds)
    noise = weighted(random.choice(count, (2, len(like)), p=random.permutation(site.activity) / count))
    return {"friend": _table(*site.ids[friends]), "reply": reply, "like": like, "noise": noise}


def _tastes(site: _Site) -> dict[str, pd.DataFrame]:
    """Declared interests, threads that users posted in, the threads' interests, and the hobbies."""
    random = site.random

    def interest_of(topics: np.ndarray) -> np.ndarray:
        return topics * INTERESTS_A_TOPIC + random.integers(INTERESTS_A_TOPIC, size=len(topics))

    curious = site.actors(3)
    declared = [(curious, interest_of(site.topic[site.peers(curious, 0, 0.7)]))]
    for place in range(INTERESTS_A_TOPIC):
        keen = site.some(0.8)
        declared.append((keen, site.topic[keen] * INTERESTS_A_TOPIC + place))
    for place in range(len(POPULAR)):
        keen = site.some(0.6 / (1 + place))
        declared.append((keen, np.full(len(keen), len(_INTERESTS) - len(POPULAR) + place)))
    users, interests = np.hstack(declared)

    starters = site.some(0.5)  # of threads, in which their peers then post
    subjects = _INTERESTS[interest_of(site.topic[starters])]
    threads = subjects + "-thread-" + np.arange(1, len(starters) + 1).astype(str)
    asides = np.where(
        random.random(len(threads)) < 0.3,
        random.choice(POPULAR, len(threads)),
        _INTERESTS[interest_of(site.topic[starters])],
    )
    posts = np.repeat(np.arange(len(threads)), 2 + random.geometric(0.08, len(threads)))
    hobbies = np.repeat([*HOBBIES, "Everyday"], [TOPICS * INTERESTS_A_TOPIC] * len(HOBBIES) + [len(POPULAR)])
    return {
        "interests": _table(site.ids[users], _INTERESTS[interests], random.geometric(0.5, len(users))),
        "actions": _table(
            site.ids[site.peers(starters[posts], 0.55, 0.3)], threads[posts], np.ones(len(posts), dtype=int)
        ),
        "action_interests": _table(np.tile(threads, 2), np.append(subjects, asides)),
        "hobbies": _table(_INTERESTS, hobbies),
    }


def _groups(site: _Site) -> pd.DataFrame:
    """A club and a meetup for each circle, a forum for each community, and groups open to all."""
    chapter = site.circle // _ALL_TOPICS
    suffix = np.where(chapter > 0, " " + (chapter + 1).astype(str), "")
    club = np.char.capitalize(_INTERESTS[site.topic * INTERESTS_A_TOPIC]) + " club" + suffix
    meetup = np.char.capitalize(_INTERESTS[site.topic * INTERESTS_A_TOPIC + 1]) + " meetup" + suffix
    forum = np.array(list(HOBBIES))[site.community] + " forum"
    joined = []
    for group, share in (club, 0.85), (meetup, 0.65), (forum, 0.45):
        members, guests = site.some(share), site.some(0.2)
        joined += [(members, group[members]), (guests, group[site.peers(guests, 0, 0.7)])]
    for place, name in enumerate(OPEN_GROUPS):
        members = site.some(0.3 / (1 + place))
        joined.append((members, np.full(len(members), name)))
    users, groups = (np.concatenate(part) for part in zip(*joined, strict=True))
    return _table(site.ids[users], groups)


def _table(source: np.ndarray, target: np.ndarray, weight: np.ndarray | None = None) -> pd.DataFrame:
    """Each pair once, in order, with its summed weight if there are weights."""
    pairs = pd.DataFrame({"source": source, "target": target})
    if weight is None:
        return pairs.drop_duplicates().sort_values(["source", "target"])
    return pairs.assign(weight=weight).groupby(["source", "target"], as_index=False).sum()
