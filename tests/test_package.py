import ast
import runpy
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions, version
from pathlib import Path
from urllib.request import urlopen

import pytest
from driver import serving
from hosting.programs import alive, running
from hosting.users import until
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import dimlens

ROOT = Path(dimlens.__file__).parent
SHIPPED = ("core", "components", "callbacks", "assets", "datasets", "locales")


def test_the_wheel_is_one_whole_package_that_serves_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    wanted = {
        f"dimlens/{path.relative_to(source).as_posix()}" for part in SHIPPED for path in (source / part).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert wanted - set(wheel.namelist()) == set()
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"dimlens"}
        wheel.extractall(site)
    start = "import dimlens.cli, os; assert dimlens.cli.__file__.startswith(os.getcwd()); dimlens.cli.main()"
    with serving(tmp_path / "data", [sys.executable, "-c", start], cwd=site) as (address, _):
        assert b"dimlens" in urlopen(f"{address}assets/state.js").read()
        assert b"headline" in urlopen(f"{address}_dash-layout").read()


def test_app_py_serves_on_loopback(tmp_path):
    with serving(tmp_path, [sys.executable, "app.py"], cwd=ROOT) as (address, _):
        assert address.startswith("http://127.0.0.1:")
        assert b'"ok"' in urlopen(f"{address}healthz").read()


def test_the_core_and_the_figures_do_not_import_dash():
    imports = "import sys, dimlens.api, dimlens.core.charts.registry; assert 'dash' not in sys.modules"
    subprocess.run([sys.executable, "-c", imports], check=True)


def test_the_parameter_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"]()


def test_every_imported_package_is_declared_with_both_bounds():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    declared = {canonicalize_name(one.name): one for one in map(Requirement, listed)}
    modules = set()
    for path in [*ROOT.glob("*.py"), *(path for part in SHIPPED for path in (ROOT / part).rglob("*.py"))]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    providers = packages_distributions()
    imported = {canonicalize_name(providers[name][0]) for name in modules - sys.stdlib_module_names - {"dimlens"}}
    assert "flask" in imported and imported - declared.keys() == set()
    for name, wanted in declared.items():
        assert {bound.operator for bound in wanted.specifier} in ({"=="}, {">=", "<"}), name
        assert (wanted.marker and not wanted.marker.evaluate()) or version(name) in wanted.specifier, name
    assert "3.0.3" not in declared["flask"].specifier


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal to catch")
def test_killing_the_start_script_stops_the_server(tmp_path):
    shutil.copy(ROOT / "scripts" / "run.py", tmp_path)
    (tmp_path / "setup_environment.py").write_text(
        "import pathlib\nPROGRAMS = pathlib.Path(__file__).parent\ninstall = run = lambda *_: True"
    )
    (tmp_path / "dimlens").write_text('#!/bin/sh\ntouch "$0.$1"\nexec sleep 20')
    (tmp_path / "dimlens").chmod(0o755)
    with running("python", tmp_path / "run.py", "serve") as script:
        until(lambda: len(list(tmp_path.glob("dimlens.*"))) == 1)
        children = script.children()
        script.terminate()
        script.wait(10)
        assert [alive(child) for child in children] == [False]
