"""The loads, derivations and analyses that the command line and study files offer, with their options."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from supernet.model.errors import InputError, unknown
from supernet.study.signatures import REQUIRED, Datum, Option, resolve, signature

if TYPE_CHECKING:
    from supernet.study.inputs import Inputs

INPUTS = "supernet.study.inputs:Inputs"
_CANDIDATES = "supernet:candidates"
# These test profiles against ties, and an action can be the very event that made a tie.
_SET_AGAINST_TIES = ("supernet:communities", "supernet:fuse")


@dataclass(frozen=True)
class Command:
    """One function, or several of which `chooser` picks one, with the options of the data that they take."""

    name: str
    targets: tuple[str, ...]
    chooser: str | None = None

    @property
    def summary(self) -> str:
        return signature(self.chooser or self.targets[0]).summary

    @property
    def arguments(self) -> list[Datum]:
        """Its data that the user types, such as the two entities of `explain`."""
        return [datum for datum in signature(self.targets[0]).data if datum.annotation == "str"]

    @cached_property
    def options(self) -> dict[str, Option]:
        found: dict[str, Option] = {}
        for target in (*filter(None, [self.chooser]), *self.targets):
            for option in _options(target):
                found.setdefault(option.name, option)
        return found

    def check(self, given: Mapping[str, Any], label: str = "{}") -> dict[str, Any]:
        """The options as their types, or an error that names the wrong one in the form `label`."""
        typed = {datum.name: Option(datum.name, str, REQUIRED, datum.help) for datum in self.arguments}
        values = check_options(given, typed | self.options, label)
        applicable = {
            option.name for target in (self.chooser, self._target(values)) if target for option in _options(target)
        }
        for name in values.keys() - applicable - typed.keys():
            raise InputError(f"{label.format(name)} does not go with the other options of {self.name}.")
        return values

    def result_name(self, options: Mapping[str, Any]) -> str:
        stem = "evaluate" if options.get("evaluate") else self.name
        return f"{stem}-{options['of']}" if self.chooser and options.get("of") else stem

    def run(self, inputs: "Inputs", options: Mapping[str, Any]) -> Any:
        """Call the function with checked options, and with its data from the database."""
        inputs.making = options.get("called", self.options["called"].default) if "called" in self.options else None
        try:
            return _call(self._target(options), inputs, options)
        finally:
            inputs.making = None

    def _target(self, options: Mapping[str, Any]) -> str:
        return resolve(self.chooser)(**_own(self.chooser, options)) if self.chooser else self.targets[0]


def _commands(module: str, *names: str, **renamed: str) -> dict[str, Command]:
    functions = {name: name.replace("-", "_") for name in names} | renamed
    return {name: Command(name, (f"{module}:{function}",)) for name, function in functions.items()}


_RECOMMENDERS = {
    (False, False): "supernet:recommend",
    (False, True): "supernet:evaluate_items",
    (True, False): "supernet:recommend_friends",
    (True, True): "supernet:evaluate_friends",
}


def recommender(
    *, of: Literal["groups", "interests", "actions", "friends"] | None = None, evaluate: bool = False
) -> str:
    """Recommend groups, interests, actions or friends, each with its reason.

    Args:
        of: What to recommend. By default the first of these that is loaded.
        evaluate: Instead, hide a share of the data and report how much of it each method finds.
    """
    return _RECOMMENDERS[of == "friends", evaluate]


LOADS = _commands(
    "supernet.loader.load",
    *("edges", "multiplex", "stackexchange", "entities", "actions", "action-interests"),
    *("hobbies", "interests", "groups", "allocations"),
)
DERIVATIONS = _commands(
    "supernet",
    "shared",
    "reverse",
    "symmetrise",
    "threshold",
    friends="infer_friends",
    hobbies="cluster_hobbies",
    fusion="fuse",
)
ANALYSES = _commands(
    "supernet",
    *("describe", "path-lengths", "profile", "significance", "correlate", "regress", "centrality"),
    *("communities", "candidates", "rate", "consistency", "agreement"),
    *("similar", "explain", "hobbies", "biclusters", "triclusters", "thresholds", "tag-groups"),
) | {"recommend": Command("recommend", tuple(_RECOMMENDERS.values()), f"{__name__}:recommender")}


def check_options(given: Mapping[str, Any], declared: Mapping[str, Option], label: str) -> dict[str, Any]:
    for name in sorted(given.keys() - declared.keys()):
        raise unknown("key", name, declared)
    for option in declared.values():
        if option.default is REQUIRED and option.name not in given:
            raise InputError(f"{label.format(option.name)} is needed. {option.help}")
    return {name: declared[name].parse(value, label.format(name)) for name, value in given.items()}


def _options(target: str) -> Iterator[Option]:
    yield from signature(target).options
    data = _fetched(target)
    for datum in data:
        yield from signature(f"{INPUTS}.{_provider(datum)}").options
        if _through_candidates(target, datum):
            yield from _options(_CANDIDATES)
    if optional := tuple(datum.name for datum in data if datum.optional):
        annotation = Sequence[Literal[optional]]  # type: ignore[valid-type]
        yield Option("without", annotation, None, "Data to leave out, which is otherwise used where it is loaded.")


def _call(target: str, inputs: "Inputs", options: Mapping[str, Any]) -> Any:
    from supernet.study.inputs import AbsentError

    data = {datum.name: options[datum.name] for datum in signature(target).data if datum.annotation == "str"}
    if target in _SET_AGAINST_TIES and "level" not in options and inputs.has("interests"):
        options = {**options, "level": "declared"}
    without: Collection[str] = options.get("without") or ()
    for datum in _fetched(target):
        provider = _provider(datum)
        if _through_candidates(target, datum):
            data[datum.name] = _call(_CANDIDATES, inputs, options)
        elif datum.name not in without:
            try:
                data[datum.name] = getattr(inputs, provider)(**_own(f"{INPUTS}.{provider}", options))
            except AbsentError:
                if not datum.optional or _own(f"{INPUTS}.{provider}", options):
                    raise
    found = resolve(target)(**data, **_own(target, options))
    if target != _CANDIDATES and "allocations" in data:
        made = data["allocations"]
        return replace(found, notes=made.notes + found.notes, parameters={**made.parameters, **found.parameters})
    return found


def _own(target: str, options: Mapping[str, Any]) -> dict[str, Any]:
    return {option.name: options[option.name] for option in signature(target).options if option.name in options}


def _fetched(target: str) -> list[Datum]:
    return [datum for datum in signature(target).data if datum.annotation != "str" and datum.name != "data"]


def _provider(datum: Datum) -> str:
    """The method of `Inputs` that fills it."""
    return "layers" if datum.name == "layer" and datum.annotation == "Layers" else datum.name


def _through_candidates(target: str, datum: Datum) -> bool:
    """Whatever rates or compares allocations gets the stored ones and those that `candidates` makes."""
    return datum.name == "allocations" and target != _CANDIDATES
