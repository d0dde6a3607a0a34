import json
import os
import sys

import pytest
from conftest import BUILD, PAGES, run


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("bloomfront_*.deb"))


@pytest.fixture(scope="module")
def prefix(deb):
    run("dpkg-deb", "--extract", deb, deb.parent / "root")
    return deb.parent / "root/usr"


def test_it_depends_on_what_programs_and_modules_load(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    for name in ("libzmq5", "libcurl4", "libcpp-httplib", "ca-certificates"):
        assert name in depends


def test_it_crawls_from_another_folder(prefix, site, tmp_path):
    summary = run(prefix / "bin/bloomfront", "crawl", site, "--json", "--server.http", "0",
                  "--config", prefix / "share/bloomfront/profiles/small-site.ini",
                  "--politeness.delay", "0", cwd=tmp_path)
    assert json.loads(summary.stdout)["fetched"] == PAGES


def test_the_python_client_is_whole(prefix):
    run(sys.executable, "-c", "import bloomfront; bloomfront.wire.Report(status=200)",
        env=os.environ | {"PYTHONPATH": str(prefix / "lib/python3/dist-packages")})


@pytest.mark.parametrize("page, words", [
    ("man1/bloomfront.1", "--urls N"), ("man1/bloomfront-worker.1", "--connect"),
    ("man5/bloomfront.ini.5", "error-rate = NUMBER")])
def test_the_manual_pages_render(prefix, page, words):
    shown = run("man", "--warnings", "--local-file", next(prefix.glob(f"share/man/{page}*")),
                env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert words in shown.stdout and shown.stderr == ""


@pytest.mark.parametrize("line, offers", [
    ("bloomfront pl", "plan"), ("bloomfront blocklist ", "build check"),
    ("bloomfront plan --urls 5 --filter.err", "--filter.error-rate"),
    ("bloomfront config --scope.span ", "prefix host domain any"), ("bloomfront dedup ", ""),
    ("bloomfront-worker --conn", "--connect --connections")])
def test_the_shell_completes(prefix, line, offers):
    script = """
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); source "./$1"
        "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    completed = run("bash", "-c", script, "bash", *line.split(" "),
                    cwd=prefix / "share/bash-completion/completions")
    assert completed.stdout.strip() == offers


def test_libraries_that_are_slow_to_load_wait_until_they_are_used(prefix):
    loaded = run("ldd", prefix / "bin/bloomfront").stdout
    assert "libc.so" in loaded
    for name in ("ssl", "httplib", "nats", "rocksdb", "curl", "icu"):
        assert name not in loaded
