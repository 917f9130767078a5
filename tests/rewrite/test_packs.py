import io
import random

from conftest import git, run

from thoughtleaks.rewrite.packs import Pack


def test_git_and_the_pack_itself_read_back_every_version_of_a_folder(repo):
    chance, pack = random.Random(0), Pack("sha1", io.BytesIO())
    rows, trees, last = {}, [], None
    for _ in range(200):
        for name in chance.sample(range(400), chance.choice([0, 1, 1, 1, 2, 30])):
            rows[name] = chance.choice([b"", b"100644 %03d\0%s" % (name, chance.randbytes(20))])
        last = pack.add_tree(b"".join(row for _, row in sorted(rows.items())), last)
        trees.append(last)
    assert all(pack.read(tree.id) == ("tree", tree.data) for tree in trees)
    written = b"".join(pack.chunks())
    assert len(written) < sum(len(tree.data) for tree in trees) / 2
    git("index-pack", "--stdin", stdin=written)
    described = run("git", "cat-file", "--batch-check", stdin="".join(f"{tree.id}\n" for tree in trees).encode())
    assert described.out.splitlines() == [f"{tree.id} tree {len(tree.data)}" for tree in trees]
