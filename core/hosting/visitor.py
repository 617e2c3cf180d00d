"""Whose page is being drawn, and what the server holds for them."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ..base import UserError, say
from ..base.hosts import is_loopback
from ..choose.suited import with_default_method
from ..pipeline import table
from ..recipe import parse_leniently
from ..samples import sample_name
from ..view.keeping import span
from ..view.scene import Scene
from ..view.state import State
from .services import PATIENCE_SECONDS, Services
from .stored.owners import LOCAL


@dataclass(frozen=True)
class Visitor:
    """Whose page this is, on which server."""

    services: Services
    owner: str
    address: str  # of the site, as links to it should read
    loopback: bool  # the server listens to this machine only
    browser: str = ""  # the owner that this browser is by itself, before it follows a private link
    language: str = "en"

    @property
    def at_home(self) -> bool:
        """Whoever started Dimlens, on that computer."""
        return self.owner == LOCAL and is_loopback(urlsplit(self.address).hostname)

    def strays(self) -> list[str]:
        """Owners whose tables this one may take: only on a server of their own, whose folder they can read anyway."""
        if not (self.at_home and self.loopback) or self.services.settings.public_url:
            return []
        return [owner for owner in self.services.owners.without_key() if owner != self.browser]

    def scene(self, browser_state: Any, patience: float = PATIENCE_SECONDS) -> Scene:
        services, state = self.services, State.model_validate(browser_state)
        recipe, faults = parse_leniently(state.recipe)
        scene = Scene(
            services.analysis(self.owner, state.dataset, recipe, patience), state, faults, services.jobs.draft
        )
        if "method" not in recipe.reduce.model_fields_set and (read := scene.ready(table)):
            scene.analysis = scene.analysis.with_recipe(with_default_method(read, recipe))
        if second := state.new_rows:
            scene.new_rows = scene.attempt(lambda: services.uploads.find(self.owner, second))
        return scene

    def latest_offer(self, scene: Scene) -> dict[str, Any]:
        """For a new tab. It opens no table unasked, since a class may be watching."""
        if (latest := self.services.uploads.last_used(self.owner)) is None:
            return {}
        offer = {"label": scene.t("hosting.data.open"), "action": {"name": "reopen", "dataset": latest.id}}
        return {"message": scene.t("hosting.data.go_on", name=latest.about.name), "offer": offer}

    def expiry_note(self, dataset_id: str) -> str | None:
        expires = None if sample_name(dataset_id) else self.services.uploads.describe(self.owner, dataset_id).expires
        return None if expires is None else say("hosting.data.will_expire", span=span(expires)).text(self.language)

    def watch(self, watcher: str, scene: Scene) -> dict[str, float] | None:
        """Starts what the scene waits for, and says how far that is; None if it waits for nothing."""
        statuses = self.services.jobs.watch(watcher, self.owner, list(scene.waiting.values())).values()
        if failure := next((status.failure for status in statuses if status.failure), None):
            self.services.jobs.watch(watcher, self.owner, [])  # forgets the failure, so another click tries afresh
            raise UserError(failure.message)
        return {"fraction": sum(status.fraction for status in statuses) / len(statuses)} if statuses else None
