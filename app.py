"""Builds the Dash app. `python app.py` and `gunicorn app:server` both serve it."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dash import Dash

    from dimlens.core.hosting.services import Services

# This file also runs as a script, and each job's process then imports it again: so its imports are absolute, and wait.


def create_app(services: "Services") -> "Dash":
    import dash
    import plotly
    from dash.fingerprint import build_fingerprint
    from flask import request

    from dimlens.callbacks import redraw
    from dimlens.callbacks.http import actions, compression, errors, files, login, page, security, visitor
    from dimlens.components.index import App
    from dimlens.components.layout import for_scripts, layout

    # The only two uses of Dash's insides, for which its version is pinned. tests/browser/test_private.py covers them.
    dash._dash_renderer._set_react_version("19.2.4")  # Mantine 3 draws nothing on Dash's default React
    # Dash would ask for plotly.js only once the first chart has arrived; this way it is parsed in the meantime.
    plotly_js = build_fingerprint("_dash-component-suites/plotly/package_data/plotly.min.js", plotly.__version__, 0)
    app = App(
        "dimlens",
        title="Dimlens",
        update_title=None,
        meta_tags=[for_scripts(services.settings)],
        assets_folder=str(Path(__file__).parent / "assets"),
        routes_pathname_prefix="/",
        requests_pathname_prefix=f"{services.settings.url_prefix}/",
        external_scripts=[{"src": f"{services.settings.url_prefix}/{plotly_js}", "defer": "defer"}],
        on_error=errors.callback_failed,
        use_async=False,
        enable_mcp=False,
        shared_storage=None,
        add_log_handler=False,
    )
    # Not before the deferred plotly.js has run, or Dash would fetch a second copy.
    app.renderer = 'addEventListener("DOMContentLoaded", () => new DashRenderer());'
    app.layout = layout()
    app.server.json.sort_keys = False  # the order of groups gives their colours

    @app.server.before_request
    def finish_importing_pandas() -> None:
        """Plotly's encoder, which sends the layout, trips over a pandas that another thread is still importing."""
        if request.path == "/_dash-layout":
            import_module("pandas")

    redraw.register(app, services)
    security.register(app, services)
    login.register(app.server, services)
    errors.register(app.server)
    visitor.register(app.server, services)
    compression.register(app.server)
    app.server.extensions["services"] = services
    for module in (page, actions, files):
        app.server.register_blueprint(module.routes(services))
    return app


@cache
def running_app() -> "Dash":
    """The app on the environment's settings, with its job workers started."""
    from dimlens.core.base.machine import limit_library_threads

    limit_library_threads()
    from dimlens.core.base.settings import Settings
    from dimlens.core.hosting.logs import keep_values_out_of_logs
    from dimlens.core.hosting.services import Services

    services = Services(Settings())  # first, so that gunicorn's log says what is wrong with a setting or the folder
    keep_values_out_of_logs()
    app = create_app(services)
    services.start()
    return app


def __getattr__(name: str) -> Any:
    if name not in ("app", "server"):
        raise AttributeError(name)
    return running_app() if name == "app" else running_app().server


if __name__ == "__main__":
    from dimlens.cli import main

    main()
