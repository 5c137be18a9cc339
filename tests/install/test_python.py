import subprocess
import sys
import zipfile

from installing import ROOT, VERDICT, built, conda

PYTHON = "python=3.15=*_cp315"


def install_wheel_for(package, project):
    python, out = conda(package) / "bin/python3", project.folder / "wheels"
    build = [sys.executable, ROOT / "scripts/dist.py", "wheel", "--python", python, "--out", out]
    subprocess.run(build, check=True)
    project.with_venv(python).run("pip", "install", "--no-index", built("*.whl", out))


def test_the_oldest_glibc(project):
    install_wheel_for(PYTHON, project)
    assert project.run("python", "verify.py") == VERDICT

    libraries = conda("sysroot_linux-64=2.17") / "x86_64-conda-linux-gnu/sysroot/lib64"
    # Python crashes when that glibc's loader is run as a command, so a copy of Python names it.
    python, loader = project.folder / "old-python", libraries / "ld-linux-x86-64.so.2"
    patchelf = [conda("patchelf=0.19") / "bin/patchelf", "--set-interpreter", loader]
    project.run(*patchelf, "--output", python, conda(PYTHON) / "bin/python3")
    project.env |= {
        "LD_LIBRARY_PATH": str(libraries),
        "PYTHONHOME": str(conda(PYTHON)),
        "PYTHONPATH": str(project.folder / "venv/lib/python3.15/site-packages"),
    }
    glibc = project.run(python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))")
    assert glibc == "glibc 2.17"
    assert project.run(python, "verify.py") == VERDICT


def test_the_wheel_is_small_typed_and_needs_nothing():
    path = built("hookstamp-*manylinux_2_17*.whl")
    assert path.stat().st_size < 2_500_000
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        (metadata,) = [wheel.read(name).decode() for name in names if name.endswith("/METADATA")]
    assert "Requires-Dist" not in metadata
    assert "License-File: LICENSE-MIT" in metadata
    assert {"hookstamp/py.typed", "hookstamp/_native.pyi"} <= set(names)
    assert {name.split("/")[0].split("-")[0] for name in names} == {"hookstamp"}


def test_the_command_as_a_wheel(project):
    project.with_venv().follow(
        'pip install --no-index --find-links "$HOOKSTAMP_DIST" hookstamp-cli'
    )
    project.check_command(project.folder / "venv/bin/hookstamp")


def test_the_command_alone(project):
    project.check_command(built("hookstamp"))
