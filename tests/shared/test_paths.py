import os
import unicodedata

import pytest

from scoutkit.errors import ConfigError, InputError, RefusedError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import path_forms

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and shell escapes")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "my pics").mkdir()
    return (tmp_path / "my pics").resolve()


@posix
def test_pasted_forms(root, monkeypatch):
    monkeypatch.setenv("HOME", str(root.parent))
    file = root / unicodedata.normalize("NFD", "Zoé’s shot (1) 9.41\u202fAM.png")
    file.touch()
    typed = f"{root}/Zoé's shot (1) 9.41 AM.png"
    escaped = typed.replace(" ", "\\ ").replace("(", "\\(").replace(")", "\\)").replace("'", "\\'")
    share = "\\\\wsl.localhost\\Ubuntu" + typed.replace("/", "\\")
    for form in (file, typed, f' "{typed}"\n', escaped, share, file.as_uri(), f"~/my pics/{file.name}", file.name):
        assert AllowedRoots([root]).locate(form) == file


@pytest.mark.parametrize(
    ("pasted", "windows", "expected"),
    [
        ("C:\\Users\\a b.png", False, "/mnt/c/Users/a b.png"),
        ("file:///C:/a%20b.png", False, "/mnt/c/a b.png"),
        ("file:///C:/a%20b.png", True, "C:\\a b.png"),
        ("/mnt/d/a.png", True, "D:\\a.png"),
        ("& 'C:\\a.png'", True, "C:\\a.png"),
    ],
)
def test_windows_and_wsl_forms(pasted, windows, expected):
    assert expected in path_forms(pasted, windows=windows)


@posix
def test_outside_is_refused_alike_whether_or_not_it_exists(root):
    (root / "link").symlink_to(root.parent)
    secret = root.parent / "secret.png"

    def refusal(form):
        with pytest.raises(RefusedError) as caught:
            AllowedRoots([root]).locate(form)
        return str(caught.value)

    forms = (secret, f'"{secret}"', secret.as_uri(), "link/secret.png", "../secret.png", f"{root}/%2e%2e/secret.png")
    before = [refusal(form) for form in forms]
    secret.touch()
    assert [refusal(form) for form in forms] == before


def test_a_relative_path_that_fits_several_roots_is_refused(root):
    (root / "sub").mkdir()
    for folder in (root, root / "sub"):
        (folder / "a.png").touch()
    with pytest.raises(RefusedError, match="fits several"):
        AllowedRoots([root, root / "sub"]).locate("a.png")


@pytest.mark.parametrize("typed", ["holdiay.png", "holiday.jpg", "holiday"])
def test_a_near_miss_is_suggested(root, typed):
    (root / "holiday.png").touch()
    with pytest.raises(InputError, match=r"Did you mean .*holiday\.png"):
        AllowedRoots([root]).locate(typed)


@pytest.mark.parametrize("typed", ["", "a\0.png", "x" * 300, "x" * 5000, "~$x.png", "\ud800"], ids=range(6))
def test_odd_text_is_an_ordinary_error(root, typed):
    with pytest.raises(InputError):
        AllowedRoots([root]).locate(typed)


@posix
def test_a_folder_swapped_for_a_link_after_the_check_is_not_followed(root):
    (root / "sub").mkdir()
    (root / "sub/a.png").touch()
    roots = AllowedRoots([root])
    checked = roots.locate("sub/a.png")
    (root / "sub").rename(root.parent / "elsewhere")
    (root / "sub").symlink_to(root.parent / "elsewhere")
    with pytest.raises(RefusedError):
        roots.open(checked)


def test_with_no_roots_the_error_says_how_to_give_one():
    with pytest.raises(ConfigError, match="Set X"):
        AllowedRoots([], "Set X.").locate("a.png")
