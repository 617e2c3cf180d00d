"""The foot of My data: the private link, what this browser has followed, and signing out."""

from dash import html
from dash.development.base_component import Component

from ...core.hosting.visitor import Visitor
from ...core.view.scene import Scene
from ..widgets import button, div
from .share import asking_first, copy_button


def access_entries(scene: Scene, visitor: Visitor) -> list[Component]:
    t, services = scene.t, visitor.services
    entries = [html.H3(t("hosting.private.heading")), _private_link(scene, visitor)]
    followed = visitor.owner != visitor.browser
    apart = len(services.uploads.of(visitor.browser)) if followed else 0
    if apart or (followed and not visitor.at_home):
        leave = asking_first(t("hosting.private.leave"), t("hosting.private.leave_sure"), {"name": "leave_key"})
        entries.append(_entry(t("hosting.private.following"), leave))
    if apart:
        bring = asking_first(t("hosting.private.bring"), t("hosting.private.bring_sure"), {"name": "bring_along"})
        entries.append(_entry(t("hosting.private.apart", n=apart), bring))
    if strays := sum(len(services.uploads.of(owner)) for owner in visitor.strays()):
        take = asking_first(t("hosting.private.bring"), t("hosting.private.strays_sure"), {"name": "take_strays"})
        entries.append(_entry(t("hosting.private.strays", n=strays), take))
    if services.settings.password:
        sign_out = button(t("hosting.login.sign_out"), command="signOut", id="sign-out")
        entries.append(_entry(t("hosting.login.signed_in"), sign_out))
    return entries


def _private_link(scene: Scene, visitor: Visitor) -> Component:
    """Its address is never shown, since the page may be on a projector."""
    t, key = scene.t, visitor.services.owners.key(visitor.owner)
    if key is None:
        astray = visitor.loopback and visitor.services.owners.has_start_key and not visitor.at_home
        lead = "local_lead" if astray else "lead"
        return _entry(t(f"hosting.private.{lead}"), button(t("hosting.private.make"), action={"name": "make_key"}))
    return _entry(
        t("hosting.private.keep_it"),
        copy_button(scene, t("hosting.private.copy"), f"{visitor.address}#key={key}"),
        asking_first(t("hosting.link.revoke"), t("hosting.private.revoke_sure"), {"name": "revoke_key"}),
    )


def _entry(words: str, *buttons: Component) -> Component:
    return div([div(words, "words"), *buttons], "entry", key=words)
