import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

from driver import serving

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
    imports = "import sys, dimlens.api, dimlens.components.charts; assert 'dash' not in sys.modules"
    subprocess.run([sys.executable, "-c", imports], check=True)


def test_the_parameter_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"]()
