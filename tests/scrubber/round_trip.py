"""Scrubs and restores bytes, with a vault in memory."""

from contextlib import closing

from thoughtleaks.containers.content import Content
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scrubber import blobs_in, restored, scrubbed


class Trip:
    def __init__(self, name="a", **settings):
        self.name, self.policy, self.vault = name, Policy(**settings), {}

    def keep(self, originals):
        for original in originals:
            self.vault.setdefault(original.key, original)

    def scrub(self, data, low_too=False):
        content = Content(data)
        blobs = blobs_in(content, self.name, self.policy, Outcome(), low_too=low_too)
        with closing(scrubbed(content, blobs, self.name, self.policy, keep=self.keep)) as clean:
            return b"".join(clean.chunks())

    def restore(self, data):
        content, self.blobs, self.lacking = restored(Content(data), self.name, self.policy, self.vault.get)
        with closing(content):
            return b"".join(content.chunks())
