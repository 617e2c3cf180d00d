"""What the buttons of Share and My data do, and how a browser comes to its owner's tables."""

from collections.abc import Callable
from math import inf
from typing import Any

from ..base import UserError, say
from ..base.shape_options import MOST_JOINS, Join
from ..choose.roles import feature_edits
from ..lessons.script import OWN
from ..samples import PREFIX, sample_name
from ..shape.shaped import Joined, shaped
from ..shaping import joined, table
from ..view.keeping import linked, reopening
from ..view.state import FIRST_SAMPLE, State, opening
from .stored.storage import storing
from .visitor import Visitor


class ServerActions:
    """Each public method is the action of its name. It answers with edits to the browser's state, or with nothing."""

    def __init__(self, visitor: Visitor, state: State, argument: Callable[[str], str]) -> None:
        self.visitor, self.state, self.argument = visitor, state, argument
        self.services, self.owner, self.browser = visitor.services, visitor.owner, visitor.browser

    def keep_draft(self) -> dict[str, Any]:
        recipe = self.services.keep_draft(self.visitor.scene(self.state).analysis)
        return {"edits": {f"recipe.reduce.{key}": value for key, value in recipe.as_json()["reduce"].items()}}

    def join(self) -> dict[str, Any]:
        """Adds the columns of an upload. It takes the place of a second file that has gone, or has its name."""
        second = self.services.uploads.find(self.owner, self.argument("dataset"))
        scene = self.visitor.scene(self.state, patience=inf)
        joins, at_hand = list(scene.recipe.join), scene.analysis.dataset
        same = [at for at, one in enumerate(joins) if one.digest == second.digest or one.file == second.name]
        gone = [at for at, one in enumerate(joins) if at_hand.other(one.digest) is None]
        place = (*same, *gone, len(joins))[0]
        if place == MOST_JOINS:
            raise UserError(say("shape.join.too_many", n=MOST_JOINS))
        new = Join(file=second.name, digest=second.digest)

        def outcome(asked: Join) -> Joined:
            recipe = scene.recipe.model_copy(update={"join": (*joins[:place], asked)})
            return shaped(scene.analysis.with_recipe(recipe)[joined]).joins[-1]

        earlier = joins[place].model_copy(update={"file": new.file, "digest": new.digest}) if joins[place:] else new
        new = new if outcome(earlier).problem else earlier
        done = outcome(new)
        joins[place : place + 1] = [new.model_copy(update={"on": done.on, "key": done.key})]
        listed = [one.model_dump(mode="json", exclude_defaults=True) for one in joins]
        return {"edits": {"recipe.join": listed}, "message": self.visitor.expiry_note(self.argument("dataset"))}

    def usual_features(self) -> dict[str, Any]:
        """Those of the recipe if it listed none. From them, assets/keeping.js tells what each of two tabs changed."""
        scene = self.visitor.scene(self.state, patience=inf)
        return feature_edits(scene[table], scene.recipe.model_copy(update={"features": None}), without=())

    def share(self) -> None:
        self.services.links.make(self.owner, self.state.dataset, linked(self.state))

    def revoke(self) -> None:
        self.services.links.revoke(self.owner, self.argument("token"))

    def open_link(self) -> dict[str, Any]:
        dataset_id, shared = self.services.links.open(self.argument("token"), self.owner)
        edits = reopening(dataset_id, shared) | {"screen.tab": shared.get("tab", "map")}
        if "lesson" in shared:
            edits |= {"lesson": shared["lesson"] | {"own": _put_by(self.state, edits)}, "screen.tab": "learn"}
        if shared.get("new_rows", "") is None:
            return {"edits": edits, "message": say("hosting.link.new_rows_gone").text(self.visitor.language)}
        return {"edits": edits, "message": self.visitor.expiry_note(dataset_id)}

    def reopen(self) -> dict[str, Any]:
        dataset_id = self.argument("dataset")
        return {"edits": reopening(dataset_id, self.services.uploads.state(self.owner, dataset_id))}

    def delete(self) -> dict[str, Any]:
        state, dataset_id = self.state, self.argument("dataset")
        self.services.delete(self.owner, dataset_id)
        if state.dataset == dataset_id:
            return {"edits": opening(PREFIX + FIRST_SAMPLE) | {"screen.dialog": state.screen.dialog}}
        return {"edits": {"new_rows": None} if state.new_rows == dataset_id else {}}

    def start(self) -> None:
        self.services.owners.start(self.browser, self.argument("key"))

    def make_key(self) -> None:
        self.services.owners.make_key(self.owner)

    def revoke_key(self) -> None:
        self.services.owners.revoke_key(self.browser)

    def follow_key(self) -> dict[str, Any]:
        """Somebody else may have sent the link, and would get later uploads: so the first answer is a question."""
        behind, language = self.services.owners.behind(self.argument("key")), self.visitor.language
        if behind != self.owner and not self.argument("agreed"):
            question = say("hosting.private.question", n=len(self.services.uploads.of(behind)))
            return {"question": question.text(language), "message": say("hosting.private.declined").text(language)}
        self.services.owners.follow(self.browser, behind)
        return self._showing_my_data()

    def leave_key(self) -> dict[str, Any]:
        self.services.owners.leave(self.browser)
        return self._showing_my_data()

    def bring_along(self) -> None:
        self.services.owners.bring_along(self.browser)

    def take_strays(self) -> None:
        for stray in self.visitor.strays():
            with storing():
                self.services.links.hand_over(stray, self.owner)

    def _showing_my_data(self) -> dict[str, Any]:
        """After a change of owner. A table of the one before is closed; it stays stored as it was left."""
        held = {upload.id for upload in self.services.uploads.of(self.services.owners.of(self.browser))}
        edits = {} if sample_name(self.state.dataset) or self.state.dataset in held else opening(PREFIX + FIRST_SAMPLE)
        return {"edits": edits | {"screen.dialog": "my_data", "screen.page": None}}


SERVER_ACTIONS = [name for name in vars(ServerActions) if not name.startswith("_")]


def _put_by(state: State, opened: dict[str, Any]) -> dict[str, Any]:
    """What leaving a linked lesson returns to: the table that came with it, or else the recipient's own analysis."""
    if not sample_name(opened["dataset"]):
        return {part: opened[part] for part in OWN if opened.get(part) is not None}
    return state.lesson.own if state.lesson else state.model_dump(mode="json", include=set(OWN), exclude_unset=True)
