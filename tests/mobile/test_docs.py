"""Ties the Swift and Kotlin pages to code that runs."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLES = {
    "swift": CHECKOUT / "swift/Example/main.swift",
    "kotlin": CHECKOUT / "kotlin/examples/Example.kt",
    "java": CHECKOUT / "kotlin/examples/JavaExample.java",
}
INSTALL_SECTION = re.compile(r"^## Install\n.*?(?=^## )", re.MULTILINE | re.DOTALL)

CONSUMER_POM = """
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
  <dependencies>{dependency}</dependencies>
</project>
"""


def page(name):
    return (CHECKOUT / "docs" / name).read_text()


def blocks(markdown):
    return re.findall(r"^```(\w*)\n(.*?)^```", markdown, re.MULTILINE | re.DOTALL)


def install_steps(name):
    return dict(blocks(INSTALL_SECTION.search(page(name))[0]))


def unindented(code):
    return "\n".join(line.strip() for line in code.splitlines())


def run(script, folder, **options):
    command = ["bash", "-euc", script]
    return subprocess.check_output(command, cwd=folder, text=True, **options)


@pytest.fixture
def app(tmp_path):
    """An empty folder outside the checkout."""
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.mark.parametrize("name", ["swift.md", "kotlin.md"])
def test_snippets_are_parts_of_the_examples_that_the_tests_run(name):
    snippets = blocks(INSTALL_SECTION.sub("", page(name)))
    assert snippets
    for language, code in snippets:
        assert unindented(code) in unindented(EXAMPLES[language].read_text())


def test_swiftpm_install_steps(tmp_path, app):
    with_swift = shlex.quote(str(CHECKOUT / "scripts/with-swift"))
    if not run(f"{with_swift} swift --version", app):
        pytest.skip("there is no Swift here, and it cannot be set up")
    # The steps run outside the Swift root, where Cargo is, with a `swift` that enters it.
    path = os.environ["PATH"]
    shim = tmp_path / "swift"
    shim.write_text(f'#!/bin/sh\nPATH={shlex.quote(path)} exec {with_swift} swift "$@"\n')
    shim.chmod(0o755)

    run(f"git clone --quiet {shlex.quote(str(CHECKOUT))} hookstamp", tmp_path)
    run("git checkout --quiet -B main", tmp_path / "hookstamp")
    steps = install_steps("swift.md")
    (app / "Package.swift").write_text(steps["swift"].replace("/path/to", str(tmp_path)))
    shutil.copytree(EXAMPLES["swift"].parent, app / "Sources")

    output = run(steps["sh"], app, env={**os.environ, "PATH": f"{tmp_path}:{path}"})
    assert "Verified envelope.completed, 3 pages" in output


def test_maven_install_steps(app):
    steps = install_steps("kotlin.md")
    run(steps["sh"], CHECKOUT)
    (app / "pom.xml").write_text(CONSUMER_POM.format(dependency=steps["xml"]))
    (app / "example").mkdir()
    shutil.copy(EXAMPLES["java"], app / "example")

    plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0"
    run(f"mvn --batch-mode --quiet {plugin}:copy-dependencies", app)
    output = run("java -cp 'target/dependency/*' example/JavaExample.java", app)
    assert "Received envelope.completed\nAnswered 204" in output
