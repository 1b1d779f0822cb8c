"""A file that a check could not read is named."""

from checking import check, rule


def test_a_file_behind_a_linked_folder_is_named_and_not_opened(repo, tmp_path):
    rule(repo, "#forbid-text:`TODO`", {"assets/data.txt": "clean\n"})
    outside = (repo.path / "assets").rename(tmp_path / "outside")
    (repo.path / "assets").symlink_to(outside)
    # Whether the file outside is text or an image must not show in the answer.
    for content in (b"TODO\n", b"\0\1\2\3" * 50):
        (outside / "data.txt").write_bytes(content)
        found = check(repo, "--all")
        assert found["violations"] == []
        assert any("assets/data.txt was not checked" in each for each in found["warnings"])
