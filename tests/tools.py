"""The programs and fonts that the tests need besides Python packages. Run it to get those that are missing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
SERVERS = ("redis-server", "nginx")
FONT_FILES = {"fonts-liberation": "LiberationSans-Regular.*", "fonts-noto-cjk": "NotoSansCJK*"}
FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
)


def find_server(name: str) -> str | None:
    # Debian keeps nginx in /usr/sbin, which only root has on PATH.
    return shutil.which(name) or shutil.which(name, path=f"/usr/sbin{os.pathsep}{TOOLS / 'bin'}")


def provide_chromium() -> None:
    if shutil.which("chromium") or shutil.which("chromium-browser") or _has_playwrights_chromium():
        return
    _say("The browser tests need Chromium, and there is none on PATH. Installing one.")
    if not shutil.which("apt-get"):
        _run(sys.executable, "-m", "playwright", "install", "chromium")
        return
    _apt_as_root("update")
    # Ubuntu has no such package, only a stand-in that asks for a snap.
    if re.search(r"^chromium - ", _output("apt-cache", "search", "--names-only", "^chromium$"), re.MULTILINE):
        _apt_install("chromium")
    else:
        _run(sys.executable, "-m", "playwright", "install", "--with-deps", "chromium")


def provide_fonts() -> None:
    folders = [Path(folder).expanduser() for folder in FONT_FOLDERS]
    missing = [
        package for package, file in FONT_FILES.items() if not any(any(f.rglob(file)) for f in folders)
    ]
    if not missing:
        return
    if not shutil.which("apt-get"):
        raise SystemExit(
            "The image tests need the fonts Liberation Sans and Noto Sans CJK. Install them and try again "
            "(on macOS: brew install font-liberation font-noto-sans-cjk)."
        )
    _say(f"The image tests need {' and '.join(missing)}. Installing.")
    _apt_as_root("update")
    _apt_install(*missing)
    _forget_matplotlibs_fonts()


def provide_npm() -> None:
    if shutil.which("npm"):
        return
    need = "The packaging tests need npm"
    if not shutil.which("apt-get"):
        raise SystemExit(f"{need} on PATH. Install it and try again (on macOS: brew install node).")
    _say(f"{need}. Installing.")
    _apt_as_root("update")
    _apt_install("npm")


def provide_servers() -> None:
    missing = [name for name in SERVERS if not find_server(name)]
    if not missing:
        return
    need = f"The team server tests need {' and '.join(missing)}"
    if not shutil.which("apt-get"):
        raise SystemExit(f"{need} on PATH. Install and try again (on macOS: brew install redis nginx).")
    _say(f"{need}. Unpacking into {TOOLS.name}/; no service is installed.")
    _unpack(missing, TOOLS / "root")
    for name in missing:
        _write_launcher(name)


def _unpack(packages: list[str], root: Path) -> None:
    """With package lists of its own, so it needs no privileges and changes nothing on the system."""
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists", "partial").mkdir(parents=True)
        apt = ["apt-get", "-q", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        if os.geteuid() == 0:
            apt += ["-o", "APT::Sandbox::User=root"]  # apt's own user cannot write to the scratch folder
        _run(*apt, "update")
        plan = _output(*apt, "install", "--simulate", "--no-install-recommends", *packages)
        lacking = re.findall(r"^Inst (\S+)", plan, re.MULTILINE)
        _run(*apt, "download", *sorted({*packages, *lacking}), cwd=scratch)
        for archive in Path(scratch).glob("*.deb"):
            _run("dpkg-deb", "--extract", str(archive), str(root))


def _write_launcher(name: str) -> None:
    """Its paths are relative, so that the checkout can be moved."""
    root = TOOLS / "root"
    program = next(root.glob(f"usr/*bin/{name}")).relative_to(root)
    libraries = sorted({library.parent.relative_to(root) for library in root.rglob("lib*.so.*")})
    search_path = ":".join(f"$root/{folder}" for folder in libraries)
    launcher = TOOLS / "bin" / name
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(
        f'#!/bin/sh\nroot="${{0%/*}}/../root"\nLD_LIBRARY_PATH="{search_path}" exec "$root/{program}" "$@"\n'
    )
    launcher.chmod(0o755)


def _has_playwrights_chromium() -> bool:
    from playwright.sync_api import Error, sync_playwright

    from tests.servers import launch_browser

    with sync_playwright() as playwright:
        try:
            launch_browser(playwright).close()
        except Error:
            return False
    return True


def _forget_matplotlibs_fonts() -> None:
    """It lists the fonts once, and would go on drawing with those that it found before."""
    import matplotlib

    for listing in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        listing.unlink()


def _apt_install(*packages: str) -> None:
    _apt_as_root("install", "--yes", "--no-install-recommends", *packages)


def _apt_as_root(*arguments: str) -> None:
    sudo = ["sudo"] if os.geteuid() else []
    _run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", *arguments)


def _output(*command: str) -> str:
    return _run(*command, stdout=subprocess.PIPE).stdout


def _run(
    *command: str, cwd: str | None = None, stdout: int | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, check=True, cwd=cwd, stdout=stdout, text=True)
    except FileNotFoundError:
        raise SystemExit(f"There is no {command[0]} here to run: {shlex.join(command)}") from None
    except subprocess.CalledProcessError:
        raise SystemExit(f"This failed: {shlex.join(command)}") from None


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    provide_chromium()
    provide_fonts()
    provide_npm()
    provide_servers()
