"""The vault is a stored format, and loses nothing."""

import errno
import os
import pickle
import stat
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from make import blob, fingerprint, leaks, placeholder, transcript

from thoughtleaks.containers.content import Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.rewrite.vault import Vault, VaultError
from thoughtleaks.scrubber import Original, blobs_in, restored, scrubbed

BLOBS = [blob(seed=seed) for seed in range(300)]
ORIGINALS = [Original(fingerprint(one)[:15], "base64", one.rstrip("=").encode()) for one in BLOBS]


def loaded(folder):
    vault = Vault(folder)
    return [vault.load(original.key) for original in ORIGINALS]


def restore(text, vault):
    return restored(Content(text.encode()), "a", Policy(), vault.load).content.head.decode()


def test_a_vault_made_from_the_documented_layout_is_read_and_written(tmp_path):
    entry = f"{fingerprint(BLOBS[0])[:15]} base64 {BLOBS[0].rstrip('=')}".encode()
    line = entry + f" {zlib.crc32(entry):08x}\n".encode()
    (tmp_path / "old/thoughtleaks/vault").mkdir(parents=True)
    (tmp_path / "old/thoughtleaks/vault/v1").write_bytes(line)
    assert restore(transcript(placeholder(BLOBS[0])), Vault(tmp_path / "old")) == transcript(BLOBS[0])

    content = Content(transcript(BLOBS[0]).encode() * 2)
    scrubbed(content, blobs_in(content, "a", Policy(), Outcome()), "a", Policy(), keep=Vault(tmp_path).save)
    assert (tmp_path / "thoughtleaks/vault/v1").read_bytes() == line


def test_nothing_is_made_before_the_first_save(tmp_path):
    assert pickle.loads(pickle.dumps(Vault(tmp_path))).load(ORIGINALS[0].key) is None
    assert not (tmp_path / "thoughtleaks").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_only_its_owner_can_read_it(tmp_path):
    vault = Vault(tmp_path)
    vault.save(ORIGINALS[:1])
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (vault.path, Path(vault.path).parent)] == [0o600, 0o700]


def test_each_blob_is_kept_once_however_many_save_at_once(tmp_path):
    def save(first):
        vault = Vault(tmp_path)
        for at in range(first, len(ORIGINALS), 50):
            vault.save(ORIGINALS[at : at + 80])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(4)))
    assert loaded(tmp_path) == ORIGINALS
    assert os.path.getsize(Vault(tmp_path).path) < 1.1 * sum(map(len, BLOBS))


def test_known_and_new_blobs_may_come_in_any_order(tmp_path):
    vault = Vault(tmp_path)
    vault.save(ORIGINALS[::2])
    vault.save(ORIGINALS)
    assert [vault.load(original.key) for original in ORIGINALS] == ORIGINALS
    assert Path(vault.path).read_bytes().count(b"\n") == len(ORIGINALS)


def test_one_save_waits_for_the_disk_once_and_a_repeated_one_not_at_all(tmp_path, monkeypatch):
    vault, syncs = Vault(tmp_path), []
    vault.save(ORIGINALS[:1])
    monkeypatch.setattr(os, "fsync", syncs.append)
    vault.save(ORIGINALS)
    vault.save(ORIGINALS)
    assert len(syncs) == 1


@pytest.mark.parametrize("byte", [b"+", b"-", b"\n", b"\0"])
def test_a_damaged_entry_is_named_and_a_later_save_mends_it(tmp_path, byte):
    Vault(tmp_path).save(ORIGINALS)
    with open(Vault(tmp_path).path, "r+b") as file:
        file.seek(100)
        file.write(byte * 2)
    vault = Vault(tmp_path)
    with pytest.raises(VaultError, match=f"entry {ORIGINALS[0].key} .* is damaged") as error:
        restore(transcript(placeholder(BLOBS[0])), vault)
    assert not leaks(str(error.value), BLOBS[0])
    assert vault.load(ORIGINALS[1].key) == ORIGINALS[1]
    Vault(tmp_path).save(ORIGINALS[:1])
    assert vault.load(ORIGINALS[0].key) == ORIGINALS[0]


@pytest.mark.parametrize("missing", [1, 5, 200, 470])
def test_a_save_that_was_cut_short_harms_no_other(tmp_path, missing):
    vault = Vault(tmp_path)
    vault.save(ORIGINALS[:2])
    os.truncate(vault.path, os.path.getsize(vault.path) - missing)
    assert loaded(tmp_path)[:2] == [ORIGINALS[0], None]
    Vault(tmp_path).save(reversed(ORIGINALS[1:]))
    assert loaded(tmp_path) == ORIGINALS


def test_a_full_disk_stops_the_scrub_and_the_next_save_works(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    vault, content = Vault(tmp_path), Content(transcript(BLOBS[0]).encode())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(VaultError, match="could not be written: No space"):
            scrubbed(content, blobs_in(content, "a", Policy(), Outcome()), "a", Policy(), keep=vault.save)
    vault.save(ORIGINALS)
    assert loaded(tmp_path) == ORIGINALS
