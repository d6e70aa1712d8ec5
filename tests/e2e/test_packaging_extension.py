"""The VS Code extension, as `./dev vsix` packages it."""

import json
import shutil
import subprocess
import zipfile

import pytest

from conformance_support import ROOT

pytestmark = [pytest.mark.packaging, pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")]


def test_the_package_has_all_that_its_manifest_names():
    subprocess.run([ROOT / "dev", "vsix"], check=True)
    with zipfile.ZipFile(ROOT / "build/ges.vsix") as package:
        manifest = json.loads(package.read("extension/package.json"))
        files = {name.removeprefix("extension/") for name in package.namelist()}
    offers = manifest["contributes"]
    named = [manifest["main"], *(grammar["path"] for grammar in offers["grammars"]),
             *(language["configuration"] for language in offers["languages"]),
             *(f"node_modules/{name}/package.json" for name in manifest["dependencies"])]
    assert {name.removeprefix("./") for name in named} <= files
    assert not any("vsce" in name for name in files)
    subprocess.run(["node", "--check", ROOT / "editors" / manifest["main"]], check=True)
