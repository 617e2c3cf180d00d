"""The `dimlens` command. Each command imports what it needs, so that none waits for another's libraries."""

import json
import sys
from pathlib import Path

import click
from pydantic import ValidationError

from .core.dataset import file_dataset
from .core.messages import say
from .core.notices import UserError

PATH = click.Path(path_type=Path)


def _help(key: str) -> str:
    return say(f"cli.help.{key}").text()


@click.group(help=_help("dimlens"))
@click.version_option(package_name="dimlens")
def commands() -> None:
    pass


@commands.command(help=_help("serve"))
@click.option("--host", default="127.0.0.1", show_default=True, help=_help("host"))
@click.option("--port", default=8050, type=click.IntRange(0, 65535), show_default=True, help=_help("port"))
@click.option("--no-browser", is_flag=True, help=_help("no_browser"))
def serve(host: str, port: int, no_browser: bool) -> None:
    from .server import serve_locally

    serve_locally(host, port, open_browser=not no_browser)


@commands.command(help=_help("inspect"))
@click.argument("file", type=PATH)
def inspect(file: Path) -> None:
    from .core.reading.describe import inspection
    from .core.reading.read import read_table

    file_dataset(file)
    table = read_table(file)
    sys.stdout.buffer.write(json.dumps(inspection(table), ensure_ascii=False, indent=2).encode() + b"\n")


@commands.command(help=_help("run"))
@click.argument("file", type=PATH)
@click.option("--recipe", type=PATH, help=_help("recipe"))
@click.option("--out", type=PATH, required=True, help=_help("out"))
def run(file: Path, recipe: Path | None, out: Path) -> None:
    from .components.exports import save
    from .components.scene import Scene
    from .components.state import State
    from .core.analysis import Analysis
    from .core.recipe import Recipe, recipe_from_json

    analysis = Analysis(file_dataset(file), recipe_from_json(recipe.read_bytes()) if recipe else Recipe())
    save(Scene(analysis, State()), out, inputs=[path for path in (file, recipe) if path])


@commands.command(help=_help("worker"))
def worker() -> None:
    from .server import work

    work()


@commands.command(help=_help("warm"))
def warm() -> None:
    from .core.kernels import warm

    warm.warm()


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "--version")):
        arguments = ["serve", *arguments]
    try:
        commands.main(arguments, "dimlens", standalone_mode=False)
        return
    except click.Abort:
        sys.exit(130)
    except click.ClickException as error:
        mistake = error.format_message()
    except UserError as error:
        mistake = str(error)
    except ValidationError as error:  # recipes are worded where they are parsed, so this is a setting
        fault = error.errors()[0]
        mistake = say("cli.bad_setting", name=f"DIMLENS_{fault['loc'][0]}".upper(), problem=fault["msg"]).text()
    except OSError as error:
        mistake = say("storage.cannot_open", path=str(error.filename or ""), reason=error.strerror).text()
    click.echo(f"dimlens: {' '.join(mistake.splitlines())}", err=True)
    sys.exit(2)
