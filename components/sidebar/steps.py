"""The five steps down the side. Each shows its usual controls, and folds the rest under "More"."""

from typing import Any, get_args

from dash import html
from dash.development.base_component import Component

from ...core.base import Options
from ...core.choose.roles import column_roles, unused_columns
from ...core.cluster.method import ClusterOptions
from ...core.pipeline import clustering, fitted, prepared, table
from ...core.recipe import Missing, Scaling
from ...core.samples import PREFIX, SAMPLES, sample_name
from ...core.view.scene import Scene
from ...core.view.state import opening
from ...core.view.suited import is_correlation_matrix, takes_scaling
from ..notices import step_notices
from ..widgets import button, choices, div, field, fold, help_mark, named, number_input, select, switch
from .distance import distance_control, distance_sets_scale, scaling_in_use, standard_needs_asking, without_lengths
from .methods import cluster_choices, reduce_choices
from .parameters import parameter_controls

BY_THE_SWITCH = ("standard", "none")


def step_title(scene: Scene, number: int, name: str, help_text: str = "") -> Component:
    title = html.H2([html.Span(str(number), className="step-number"), scene.t(f"steps.{name}.title")])
    return div([title, help_mark(scene, help_text or scene.t(f"steps.{name}.help"))], "step-head")


def _step(scene: Scene, name: str, title: Component | None, main: list[Any], more: list[Any]) -> list[Any]:
    folded = fold(scene.t("page.more"), more, "more") if more else div([], "empty")
    return [title, div(main, "step-body"), folded, div(step_notices(scene, name), "step-notices")]


def data_step(scene: Scene) -> list[Any]:
    current, t = sample_name(scene.analysis.dataset.id), scene.t
    lesson = scene.state.lesson  # it holds the user's own analysis, so another sample does not end it
    staying = {"lesson": lesson.model_dump(mode="json")} if lesson else {}
    samples = select(
        "sample",
        current,
        {name: t(f"samples.{name}.title") for name in SAMPLES},
        edits={name: opening(PREFIX + name) | staying for name in SAMPLES},
        placeholder=t("steps.data.sample"),
        maxDropdownHeight=300,
        **named(t("steps.data.sample")),
    )
    preview = button(
        t("steps.data.about" if current else "steps.data.preview"), {"screen.dialog": "reading"}, id="open-reading"
    )
    mine = button(t("steps.data.mine"), {"screen.dialog": "my_data"}, look="link corner", id="open-my-data")
    return _step(scene, "data", None, [div([samples, preview], "line stretch-first"), mine], [])


def columns_step(scene: Scene) -> list[Any]:
    read, recipe, t = scene.ready(table), scene.recipe, scene.t
    main: list[Any] = []
    if read:
        recipe = recipe.applied_to(read)
        roles = column_roles(read, recipe)
        data = scene.ready(prepared)  # which may have left some features out, such as all but the most variable
        features = len(set(data.transform.sources)) if data else sum(role == "feature" for role in roles.values())
        dialog = {"screen.page": None, "screen.search": None}
        filters = t("steps.columns.filters", n=len(recipe.filters)) if recipe.filters else t("steps.columns.filter")
        buttons = [
            button(
                t(
                    "steps.columns.choose" if len(roles) < 1000 else "steps.columns.choose_many",
                    n=features,
                    columns=len(roles),
                ),
                {"screen.dialog": "columns", **dialog},
                id="open-columns",
            ),
            button(filters, {"screen.dialog": "filters"}, look="active" if recipe.filters else "", id="open-filters"),
        ]
        main.append(div(buttons, "line stretch-first"))
        if unused := [column.name for column in unused_columns(read, recipe)]:
            why = button(t("steps.columns.why"), {"screen.dialog": "columns", **dialog}, look="link")
            main.append(div([html.Span(t("steps.columns.unused", names=unused)), why], "notice note"))
    options = {choice: t(f"steps.columns.missing.{choice}") for choice in get_args(Missing)}
    title = t("steps.columns.missing.label")
    missing = field(
        title, select("recipe.missing", recipe.missing, options, **named(title)), t("steps.columns.missing.help")
    )
    shape = button(t("shape.title"), {"screen.dialog": "shape", "screen.search": None}, id="open-shape")
    return _step(scene, "columns", step_title(scene, 2, "columns"), main, [missing, shape])


def prepare_step(scene: Scene) -> list[Any]:
    recipe, t = scene.recipe, scene.t
    if not takes_scaling(scene):
        note = div(t("steps.prepare.not_needed"), "notice note")
        return _step(scene, "prepare", step_title(scene, 3, "prepare"), [note, _sample_size(scene)], [])
    standardise = switch(
        "standardise",
        scaling_in_use(scene) == "standard",
        t("steps.prepare.standardise"),
        edits={
            "true": {"recipe.scaling": "standard" if standard_needs_asking(scene) else None},
            "false": {"recipe.scaling": "none"},
        },
    )
    switches = [] if distance_sets_scale(scene) else [standardise]
    whitening = parameter_controls(scene, "reduce", recipe.reduce, None, "prepare")
    help_text = scene.sentences([t("steps.prepare.help"), t("steps.prepare.whiten_help") if whitening else None])
    main = [div([*switches, *whitening], "line spread")]
    more = [
        _scaling(scene),
        div(
            [
                switch("recipe.even_totals", recipe.even_totals, t("steps.even_totals")),
                help_mark(scene, t("steps.prepare.even_help")),
            ],
            "line spread",
        ),
        switch("recipe.log", bool(recipe.log), t("steps.prepare.log")),
        distance_control(scene),
    ]
    return _step(scene, "prepare", step_title(scene, 3, "prepare", help_text), main, more)


def _scaling(scene: Scene) -> Component:
    """Beside the Standardise switch, only what that cannot say."""
    t, in_use, alone = scene.t, scaling_in_use(scene), distance_sets_scale(scene)
    offered = {one: t(f"steps.prepare.{one}") for one in get_args(Scaling) if alone or one not in BY_THE_SWITCH}
    title = t("steps.prepare.scaling" if alone else "steps.prepare.other_scaling")
    shown, unset = in_use if in_use in offered else None, t("steps.prepare.none")
    box = select("recipe.scaling", shown, offered, clearable=not alone, placeholder=unset, **named(title))
    return field(title, box, t("steps.prepare.scaling_help"))


def _sample_size(scene: Scene) -> Component | None:
    if not is_correlation_matrix(scene):
        return None
    title = scene.t("compare.setting.sample_size")
    box = number_input("recipe.sample_size", scene.recipe.sample_size, **named(title))
    return field(title, box, scene.t("kinds.matrix.n_help"))


def _method_controls(scene: Scene, step: str, options: Options, result: Any) -> tuple[list[Any], list[Any]]:
    resolved = result and result.options
    main, more = (parameter_controls(scene, step, options, resolved, place) for place in ("main", "more"))
    return main, more


def reduce_step(scene: Scene) -> list[Any]:
    options, t = scene.recipe.reduce, scene.t
    main, more = _method_controls(scene, "reduce", options, scene.draft or scene.ready(fitted))
    title = t("steps.reduce.seed")
    seed = number_input("recipe.seed", scene.recipe.seed, **named(title))
    return _step(
        scene,
        "reduce",
        step_title(scene, 4, "reduce", t(f"{options.method}.help")),
        [*reduce_choices(scene), *main],
        [*more, field(title, seed, t("steps.reduce.seed_help"))],
    )


def cluster_step(scene: Scene) -> list[Any]:
    options, t = scene.recipe.cluster, scene.t
    if not scene.recipe.clustered:
        return _step(scene, "cluster", step_title(scene, 5, "cluster"), [cluster_choices(scene)], [])
    main, more = _method_controls(scene, "cluster", options, scene.ready(clustering))
    spaces = get_args(ClusterOptions.model_fields["on"].annotation)
    afresh = without_lengths()
    on = [
        (space, t(f"steps.cluster.{space}"), {"recipe.cluster.on": space} | ({} if space == options.on else afresh))
        for space in spaces
    ]
    title = t("steps.cluster.on")
    space = field(title, choices(title, options.on, on, "cluster-on"), t("steps.cluster.on_help"))
    heading = step_title(scene, 5, "cluster", t(f"{options.method}.help"))
    return _step(scene, "cluster", heading, [cluster_choices(scene), *main, space], more)
