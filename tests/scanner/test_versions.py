import json
import random

import pytest
from make import b64, blob, thinking, transcript

from thoughtleaks import scan_bytes
from thoughtleaks.containers.content import Content
from thoughtleaks.detector import reader
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scanner.versions import Versions


def held(versions):
    """The fingerprints of each version, as a caller of `Versions` works them out."""
    scanner, known = Versions(Policy()), set()
    for text in versions:
        outcome = Outcome()
        inherits = scanner.scan(Content(text.encode()), "a", outcome)
        known = (known if inherits else set()) | {finding.fingerprint for finding in outcome.findings}
        yield known


@pytest.mark.parametrize("seed", range(6))
def test_each_version_holds_what_a_scan_of_it_finds(seed):
    rng = random.Random(seed)
    records = [
        lambda: transcript(blob(seed=rng)),
        lambda: json.dumps(dict(reversed(thinking(blob("RANDOM", 72, rng), "word " * 99).items()))) + "\n",
        lambda: json.dumps({"content": blob("RANDOM", 448, rng), "x": b64(transcript(blob(seed=rng)).encode())}) + "\n",
        lambda: json.dumps({"thought_signatures": [blob("RANDOM", 72, rng) for _ in range(3)]}) + "\n",
        lambda: f"{rng.random()} word " * rng.randrange(3000) + "\n",
    ]
    whole = "".join(rng.choice(records)() for _ in range(60))
    cuts = sorted(rng.choice([at, whole.find("\n", at) + 1]) for at in rng.sample(range(len(whole)), 40))
    versions = [
        whole[:cut] + rng.choice(["", "]\n"]) if rng.random() < 0.9 else "edited\n" + whole[:cut] for cut in cuts
    ]
    assert list(held(versions)) == [{one.fingerprint for one in scan_bytes(text.encode())} for text in versions]


@pytest.mark.parametrize("closing", ["", '{"end": true}\n'])
def test_a_growing_transcript_is_not_judged_again(monkeypatch, closing):
    judged, real = [], reader.Judge.decide
    monkeypatch.setattr(reader.Judge, "decide", lambda *given: judged.append(1) or real(*given))
    lines = [transcript(blob(seed=seed)) for seed in range(100)]
    *_, last = held("".join(lines[:count]) + closing for count in range(1, 101))
    assert len(last) == 100
    assert len(judged) < 300  # A scan of each version would judge 5,050.
