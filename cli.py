"""The `dimlens` command. Each command imports what it needs, so that none waits for another's libraries."""

import atexit
import difflib
import gc
import json
import sys
from pathlib import Path

import click
from pydantic import ValidationError

from .core.base import Message, UserError, say
from .core.base.messages import LANGUAGES

PATH = click.Path(path_type=Path)


def _help(key: str) -> str:
    return say(f"cli.help.{key}").text()


def _spare_the_collector() -> None:
    """Searching the libraries' objects for garbage, as they load and again at exit, is a third of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _limit_threads() -> None:
    from .core.base.machine import limit_library_threads

    limit_library_threads()


@click.group(help=_help("dimlens"))
@click.version_option(package_name="dimlens")
def commands() -> None:
    pass


@commands.command(help=_help("serve"))
@click.argument("file", type=PATH, required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help=_help("host"))
@click.option("--port", default=8050, type=click.IntRange(0, 65535), show_default=True, help=_help("port"))
@click.option("--no-browser", is_flag=True, help=_help("no_browser"))
@click.pass_context
def serve(context: click.Context, file: Path | None, host: str, port: int, no_browser: bool) -> None:
    if file:
        file.open("rb").close()  # so that a mistake is told before the server loads
    _limit_threads()
    from .server import serve_locally

    any_port = bool(file) and context.get_parameter_source("port") is click.core.ParameterSource.DEFAULT
    serve_locally(host, port, not no_browser, file, any_port)


@commands.command(help=_help("inspect"))
@click.argument("file", type=PATH)
def inspect(file: Path) -> None:
    _spare_the_collector()
    from .core.dataset import file_dataset
    from .core.reading.describe import inspection
    from .core.reading.read import read_table

    file_dataset(file)
    table = read_table(file)
    sys.stdout.buffer.write(json.dumps(inspection(table), ensure_ascii=False, indent=2).encode() + b"\n")


@commands.command(help=_help("run"))
@click.argument("file", type=PATH)
@click.option("--recipe", type=PATH, help=_help("recipe"))
@click.option("--out", type=PATH, required=True, help=_help("out"))
@click.option("--also", default="", metavar="FORMATS", help=_help("also"))
@click.option("--only", default="", metavar="FORMATS", help=_help("only"))
@click.option("--new-rows", type=PATH, help=_help("new_rows"))
@click.option("--join", type=PATH, multiple=True, help=_help("join"))
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", show_default=True, help=_help("lang"))
def run(
    file: Path,
    recipe: Path | None,
    out: Path,
    also: str,
    only: str,
    new_rows: Path | None,
    join: tuple[Path, ...],
    lang: str,
) -> None:
    _spare_the_collector()
    _limit_threads()
    from .core.dataset import file_dataset
    from .core.explain.names import unmatched_notices
    from .core.export.formats import save
    from .core.export.opening import opened_scene
    from .core.new_rows import sheet_remark
    from .core.recipe import recipe_from_json
    from .terminal import progress_line

    chosen, more = (formats.replace(",", " ").split() for formats in (only, also))
    inputs = [path for path in (file, recipe, new_rows) if path]
    remarks: list[Message] = []
    try:
        given = recipe_from_json(recipe.read_bytes()) if recipe else None
        with (
            progress_line(lang),
            opened_scene(file, given, new_rows, lang, remarks.append, joined=list(map(file_dataset, join))) as scene,
        ):
            placing = bool(new_rows or (scene.new_rows and not chosen))
            _, left_out = save(scene, out, chosen, more + ["new-rows"] * placing, inputs)
            if placing and scene.new_rows and (sheet := sheet_remark(scene.analysis, scene.new_rows)):
                remarks.append(sheet)
            remarks += [notice.message for notice in unmatched_notices(scene.analysis)]
    except UserError as error:
        raise click.ClickException(error.notice.message.text(lang)) from None
    for reason in (*remarks, *left_out):
        click.echo(f"dimlens: {reason.text(lang)}", err=True)


@commands.command(help=_help("worker"))
def worker() -> None:
    _limit_threads()
    from .server import work

    work()


@commands.command(help=_help("warm"))
def warm() -> None:
    from .core.hosting.jobs import warm

    warm.warm()


def _with_command(arguments: list[str]) -> list[str]:
    """`serve` may be left out. A bare word that names no file is taken for a mistyped command."""
    first = arguments[0] if arguments else ""
    if first in (*commands.commands, "--help", "--version"):
        return arguments
    if first.isalpha() and not Path(first).is_file():
        near = difflib.get_close_matches(first.lower(), commands.commands, 1)
        key = "cli.mistyped" if near else "cli.no_command"
        raise UserError(say(key, word=first, command="".join(near)))
    return ["serve", *arguments]


def main(arguments: list[str] | None = None) -> None:
    try:
        commands.main(_with_command(sys.argv[1:] if arguments is None else arguments), "dimlens", standalone_mode=False)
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
