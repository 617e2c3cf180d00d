"""Everything that decides a result, as one frozen value that JSON can hold."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from datetime import date
from typing import Any, Literal, TypeVar

from pydantic import ConfigDict, Field, SerializeAsAny, ValidationError, field_validator

from .base import Fix, Message, Notice, Options, UserError, say
from .base.distances import DistanceName
from .base.marks import Marks
from .base.options import MethodOptions
from .base.reading_options import Reading
from .base.rowset import RowSets
from .base.shape_options import Shape
from .cluster import CLUSTERERS
from .cluster.count import USUAL_REACH
from .cluster.method import ClusterOptions
from .reduce import REDUCERS
from .reduce.method import ReduceOptions
from .table import Role, Table

FORMAT_VERSION = 2
MOST_LEVELS = 12  # of nesting; well above any valid recipe's
MOST_FAULTS = 5  # that the page reports under one key
MAX_SEED = 2**32 - 1
Scaling = Literal["standard", "robust", "minmax", "none", "hellinger", "clr"]
Missing = Literal["auto", "set_aside", "impute"]
OptionsT = TypeVar("OptionsT", bound=Options)


class Filter(Options):
    """Keeps the rows whose `column` is one of `values` and lies in the range, or with `exclude` all the others."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str
    values: tuple[str, ...] = ()  # "" stands for a blank
    low: float | None = None
    high: float | None = None
    since: date | None = None
    until: date | None = None
    day_first: bool | None = None  # for a column whose dates all allow both orders, as 01/02/2024 does
    exclude: bool = False


class Origin(Options):
    """The file that a recipe was made on, and its layout."""

    file: str  # its digest
    reading: Reading


class Recipe(Marks, Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: int = FORMAT_VERSION
    reading: Reading = Reading()
    features: tuple[str, ...] | None = None
    roles: dict[str, Role] = Field(default_factory=dict)
    filters: tuple[Filter, ...] = ()
    set_aside: RowSets = RowSets()
    keep_totals: bool = False
    as_rows: bool = False  # a matrix of correlations or distances is analysed like any other table
    sample_size: int | None = Field(None, ge=3, le=10**12)  # behind a matrix of correlations
    average_halves: bool = False  # of a matrix of distances that is not symmetric
    missing: Missing = "auto"
    even_totals: bool = False
    log: bool | tuple[str, ...] = False
    scaling: Scaling | None = None  # None: standard, but Hellinger for sparse counts
    distance: DistanceName | None = None  # None: the Euclidean, but cosine for embeddings
    seed: int = Field(0, ge=0, le=MAX_SEED)
    reduce: SerializeAsAny[ReduceOptions] = REDUCERS["pca"].options.model_validate({})
    cluster: SerializeAsAny[ClusterOptions] = ClusterOptions()
    truth: str | None = None
    supplementary: tuple[str, ...] = ()  # columns that are laid on the finished map
    new_rows_sheet: str | None = None  # to read, where the second table's workbook has it
    made_on: Origin | None = None  # only in a recipe on its way to another file
    view: dict[str, Any] = Field(default_factory=dict)  # likewise: how its charts are drawn

    @field_validator("reduce", mode="before")
    @classmethod
    def _reducer_options(cls, given: Any) -> Any:
        return _method_options(given, {name: method.options for name, method in REDUCERS.items()}, "reduce")

    @field_validator("cluster", mode="before")
    @classmethod
    def _clusterer_options(cls, given: Any) -> Any:
        methods = {name: method.options for name, method in CLUSTERERS.items()}
        return _method_options(given, {"none": ClusterOptions, **methods}, "cluster")

    @property
    def clustered(self) -> bool:
        return self.cluster.method in CLUSTERERS

    @property
    def keeps_format_1(self) -> bool:
        return not self.reading.todays_rules

    @property
    def fits_log_offsets(self) -> bool:
        """In format 1 the offset was always 1."""
        return not self.keeps_format_1

    @property
    def estimates_gaps(self) -> bool:
        """From the rest of their row. In format 1 they always took the median."""
        return self.missing == "auto" and not self.keeps_format_1

    @property
    def needs_categories(self) -> bool:
        return REDUCERS[self.reduce.method].needs_categories and not self.reduce.numbers_suffice

    def as_json(self) -> dict[str, Any]:
        """What differs from the defaults, with the format version and the methods always named."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        steps: dict[str, Any] = {"reduce": self.reduce, "cluster": self.cluster}
        named = {step: {"method": options.method, **changed.get(step, {})} for step, options in steps.items()}
        return {"version": FORMAT_VERSION, **changed, **named}

    def edited(self, edits: Mapping[str, Any]) -> "Recipe":
        """A fit that was stopped early belongs to its settings; with others it runs to the end again."""
        refits = any(path.partition(".")[0] not in LEAVE_THE_FIT for path in edits)
        return parse_recipe(with_edits(self.as_json(), {"reduce.stop_at": None, **edits} if refits else edits))

    def named_columns(self) -> list[str]:
        names = [
            *(self.features or ()),
            *(rule.column for rule in self.filters),
            *(() if isinstance(self.log, bool) else self.log),
            *self.roles,
            *self.supplementary,
            *([self.truth] if self.truth else []),
        ]
        return list(dict.fromkeys(names))

    def lacking(self, table: Table) -> list[str]:
        return [name for name in self.named_columns() if name not in table.by_name]

    def applied_to(self, table: Table) -> "Recipe":
        """Without what it says of columns that the table lacks. Describe a result by this, but edit the whole."""
        if not (lacking := set(self.lacking(table))):
            return self

        def present(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if name not in lacking)

        return self.model_copy(
            update={
                "features": self.features and (present(self.features) or None),
                "filters": tuple(rule for rule in self.filters if rule.column not in lacking),
                "log": self.log if isinstance(self.log, bool) else present(self.log) or False,
                "roles": {name: role for name, role in self.roles.items() if name not in lacking},
                "supplementary": present(self.supplementary),
                "truth": None if self.truth in lacking else self.truth,
            }
        )


# A user's own work on a table, as against the settings: which columns and rows count, and the marks on the result.
WORK = (
    *("features", "roles", "filters", "set_aside", "keep_totals", "as_rows", "truth", "new_rows_sheet"),
    *("supplementary", "sample_size"),
    *Shape.model_fields,
    *Marks.model_fields,
)
# An edit under any other key clears `reduce.stop_at`, unless the same edits set it.
LEAVE_THE_FIT = ("cluster", "truth", "supplementary", "roles", "new_rows_sheet", *Marks.model_fields)
# The reading options that say where one file keeps its table. The others say what to make of it, in any file.
LAYOUT = frozenset({"sheet", "encoding", "separator", "decimal", "header_row", "last_row"})


def _method_options(given: Any, methods: Mapping[str, type[MethodOptions]], step: str) -> Any:
    """The chosen method's options. Those of its siblings are let be, so that switching method keeps a recipe valid."""
    if not isinstance(given, Mapping):
        return given
    name = given.get("method", next(iter(methods)))
    if not isinstance(name, str) or name not in methods:
        raise UserError(say("recipe.choice", key=f"{step}.method", given=name, choices=list(methods)), f"{step}.method")
    unused = {key for options in methods.values() for key in options.model_fields} - set(methods[name].model_fields)
    chosen = validated(methods[name], {key: value for key, value in given.items() if key not in unused}, step)
    if "method" not in given:
        chosen.waiting.update({key: value for key, value in given.items() if key in unused})
    return chosen


def parse_recipe(given: Any) -> Recipe:
    if not isinstance(given, Mapping):
        raise UserError(say("recipe.not_an_object"))
    if isinstance(version := given.get("version"), int) and version > FORMAT_VERSION:
        raise UserError(say("recipe.newer", version=version, known=FORMAT_VERSION), "version")
    for key, value in given.items():
        if too_deep(value):
            raise UserError(say("recipe.too_deep", key=key), key)
    recipe = _from_format_1(validated(Recipe, {"version": 1, **given}))
    return _as_stored_in_format_1(recipe) if version == 1 else recipe  # one written by hand gets today's defaults


def _as_stored_in_format_1(recipe: Recipe) -> Recipe:
    """With the choices that were then made for it, where today's would differ."""
    cluster = _unless_given(recipe.cluster, shortcuts=False, dividing=False, thorough=False)
    # UMAP's layout is no longer the same, so only a cluster's name can tell which k was suggested on it.
    counts = [name.among for name in recipe.cluster_names if 1 < name.among <= USUAL_REACH]
    if counts and (recipe.reduce.method, cluster.on) == ("umap", "components"):
        cluster = _unless_given(cluster, k=counts[-1])
    changes = {
        "reading": recipe.reading.model_copy(update={"rules": 1}),
        "as_rows": recipe.as_rows or "method" in recipe.reduce.model_fields_set,
        "reduce": _unless_given(recipe.reduce, mixed=False, copies_once=False, upright=False),
        "cluster": cluster,
    }
    return recipe.model_copy(update=changes)


def _unless_given(options: OptionsT, **values: Any) -> OptionsT:
    """With those of the values that its method has a place for, and that were left open."""
    given = {key for key in options.model_fields_set if getattr(options, key) is not None}
    left_open = type(options).model_fields.keys() - given
    return options.model_copy(update={key: value for key, value in values.items() if key in left_open})


def _from_format_1(recipe: Recipe) -> Recipe:
    """There, listing the known label under `features` was enough to analyse it, and PCA kept two components."""
    if recipe.version == FORMAT_VERSION:
        return recipe
    listed = {name: "feature" for name in recipe.features or () if name == recipe.truth}
    reduce = _unless_given(recipe.reduce, suggest=False) if recipe.reduce.components is None else recipe.reduce
    return recipe.model_copy(update={"version": FORMAT_VERSION, "roles": recipe.roles | listed, "reduce": reduce})


def stamped(given: Mapping[str, Any]) -> dict[str, Any]:
    """The page's recipe as it must be stored. The page leaves the version out; anywhere else that means format 1."""
    return {"version": FORMAT_VERSION, **given}


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored recipe as the page must have it: in today's format, with the meaning that it had."""
    if stored.get("version") == FORMAT_VERSION:
        return dict(stored)
    recipe, _ = parse_leniently({"version": 1, **stored})
    # Format 1 took new rows from the sheet that had the name of the first table's, and knew no kinds of matrix.
    return recipe.model_copy(update={"new_rows_sheet": recipe.reading.sheet, "as_rows": True}).as_json()


def too_deep(value: Any, levels: int = MOST_LEVELS) -> bool:
    level = [value]
    for _ in range(levels):
        containers = (one for one in level if isinstance(one, dict | list | tuple))
        level = [inner for one in containers for inner in (one.values() if isinstance(one, dict) else one)]
    return bool(level)


def parse_leniently(given: Mapping[str, Any]) -> tuple[Recipe, tuple[Notice, ...]]:
    """For the page, which must stay usable: a value that is not valid gives way to its default, with a notice."""
    unknown = [key for key in given if key not in Recipe.model_fields]
    faults = [_replaced(say("recipe.unknown_key", key=key), key) for key in unknown[:MOST_FAULTS]]
    rest = {key: value for key, value in given.items() if key in Recipe.model_fields}
    repairs: Counter[str] = Counter()
    while True:
        try:
            return parse_recipe(stamped(rest)), tuple(faults)
        except UserError as error:
            at = error.notice.at
            faults.append(_replaced(error.notice.message, at))
        if (key := at.partition(".")[0]) not in rest:
            return Recipe(), tuple(faults)
        repairs[key] += 1
        rest = _without(rest, at if repairs[key] < MOST_FAULTS else key)


def _replaced(problem: Message, at: str) -> Notice:
    return Notice(say("recipe.replaced", problem=problem), at, [Fix(say("recipe.use_default"), {at: None})])


def _without(values: dict[str, Any], path: str) -> dict[str, Any]:
    """Without the value at `path` or, where there is none to remove, the nearest that holds its place."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        if (rest := with_edits(values, {path: None})) != values:
            return rest
    return _without(values, path.rpartition(".")[0] if path.count(".") < MOST_LEVELS else path.partition(".")[0])


def recipe_from_json(text: bytes) -> Recipe:
    try:
        given = json.loads(text)
    except json.JSONDecodeError as error:
        raise UserError(say("recipe.not_json", line=error.lineno, column=error.colno)) from None
    except (ValueError, RecursionError):
        raise UserError(say("recipe.not_text")) from None
    return parse_recipe(given)


def validated(model: type[OptionsT], given: Mapping[str, Any], under: str = "") -> OptionsT:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        if isinstance(cause := fault.get("ctx", {}).get("error"), UserError):
            cause.__traceback__ = cause.__context__ = None  # their frames would keep the table alive in a cycle
            raise UserError(*cause.args) from None
        key = ".".join(filter(None, [under, *_path_within(given, fault["loc"], fault["type"] == "missing")]))
        raise UserError(_explain(key, fault), key) from None


def _path_within(given: Any, location: tuple[int | str, ...], keep_last: bool) -> list[str]:
    """Pydantic's location without the names of union members, which are not keys of the input."""
    path = []
    for step in location:
        if isinstance(given, Mapping | list | tuple) and (isinstance(step, int) or step in given):
            given = given[step]  # type: ignore[index]
        elif not keep_last:
            break
        path.append(str(step))
    return path


def _explain(key: str, fault: Any) -> Message:
    limits, given = fault.get("ctx", {}), json.dumps(fault["input"], ensure_ascii=False, default=str)[:60]
    match fault["type"]:
        case "extra_forbidden":
            return say("recipe.unknown_key", key=key)
        case "missing":
            return say("recipe.missing_key", key=key)
        case "literal_error":
            return say("recipe.choice", key=key, given=fault["input"], choices=limits["expected"].split("'")[1::2])
        case "greater_than_equal":
            return say("recipe.too_small", key=key, given=given, low=limits["ge"])
        case "less_than_equal":
            return say("recipe.too_large", key=key, given=given, high=limits["le"])
    expected = fault["type"].split("_")[0]
    if expected in ("int", "float", "bool", "string", "tuple"):
        return say("recipe.wrong_type", key=key, given=given, expected=say(f"recipe.expected.{expected}"))
    return say("recipe.invalid", key=key, given=given)


def with_edits(values: Mapping[str, Any], edits: Mapping[str, Any]) -> dict[str, Any]:
    """JSON `values` with new values at dotted paths; None removes a key. Only what lies on those paths is copied."""
    edited = dict(values)
    for path, value in edits.items():
        *parents, last = path.split(".")
        node: Any = edited
        for parent in parents:
            step: Any = int(parent) if isinstance(node, list) else parent
            child = node[step] if isinstance(node, list) else node.get(step, {})
            node[step] = list(child) if isinstance(child, tuple) else copy(child)
            node = node[step]
        key: Any = int(last) if isinstance(node, list) else last
        node[key] = value
        if value is None:
            del node[key]
    return edited
