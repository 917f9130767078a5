"""What is the same for all files of one call: the settings, what git holds, and the vaults."""

from __future__ import annotations

from ..containers.content import Content
from ..jobs.large_files import divide_for
from ..progress import Progress
from ..records import Outcome, Policy
from ..scanner.findings import Located
from ..scrubber import Keep, blobs_in, scrubbed
from ..settings.options import Options
from ..sources.git.matching import Index
from ..sources.git.run import common_folder
from .vault import Vault


class Call:
    def __init__(self, options: Options, policy: Policy) -> None:
        self.options = options
        self.policy = policy
        self.keeps_blobs = not (options.force or options.dry_run)
        self.index = Index()
        self._vaults: dict[str | None, Vault] = {}

    def vault_of(self, root: str | None) -> Vault:
        """The vault for the work tree at `root`, or for the repository of the current folder."""
        if root not in self._vaults:
            self._vaults[root] = Vault(common_folder(root))
        return self._vaults[root]

    def blobs_in(self, content: Content, name: str, outcome: Outcome) -> list[Located]:
        """What is to be replaced. If that is nothing, `outcome` gets the findings that stay."""
        found = Outcome()
        divide = divide_for(content, self.options.jobs)
        blobs = blobs_in(content, name, self.policy, found, low_too=self.options.all, divide=divide)
        if blobs:
            found.findings = []
        outcome.add(found)
        return blobs

    def scrubbed(
        self,
        content: Content,
        blobs: list[Located],
        name: str,
        outcome: Outcome,
        progress: Progress,
        keep: Keep | None = None,
    ) -> Content:
        """The clean content, for the caller to close. `outcome` gets the findings that are left in it."""
        return scrubbed(
            content,
            blobs,
            name,
            self.policy,
            remove=self.options.remove,
            progress=progress,
            keep=keep if self.keeps_blobs else None,
            left=outcome,
            divide=divide_for(content, self.options.jobs),
        )
