"""`thoughtleaks history`: of this repository, of others, of a push, or of what a server is offered."""

from __future__ import annotations

import os

from ..jobs.audit import Audit, outcome_of
from ..jobs.bare import settings_at_head
from ..jobs.pushes import check_push, check_received
from ..jobs.remedies import remedy_for_sender, remedy_from_server
from ..parallel import problem_for
from ..records import Outcome, Policy, Problem, ThoughtleaksError
from ..report import Audited, Context, history_advice
from ..report.allowlist_warning import about_the_allowlist
from ..settings import allowlist, config
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, Options, policy_for, settings_for
from ..sources.files import tidy
from ..sources.git import history, push
from ..sources.git.history import IsExcluded, Range
from ..sources.git.run import entered, top_level
from . import console
from .finish import finish


def run(options: Options) -> int:
    if options.repo:
        return _of_repositories(options.repo, options)
    top = top_level()
    if options.pre_receive:
        return _of_what_is_received(top, options)
    policy, exclusion = settings_for(options)
    if options.pre_push:
        return _of_a_push(policy, exclusion.for_commits(top), options)
    outcome = _of_revisions(".", policy, exclusion.for_commits(top), options)
    return finish(outcome, options, Context(history=True, advice=history_advice.after_history(outcome)))


def _of_revisions(name: str, policy: Policy, is_excluded: IsExcluded | None, options: Options) -> Outcome:
    wanted = history.resolved(options.paths) if options.paths else Range()
    return outcome_of(Audit(wanted, policy, is_excluded, options.jobs, name, with_notes=bool(options.paths)))


def _of_repositories(names: list[str], options: Options) -> int:
    """The settings are those of the current folder, so that no audited repository can excuse itself."""
    loaded = config.load(options.config)
    policy = policy_for(options, loaded, allowlist.load())
    outcome, audited = Outcome(), []
    for name in sorted(set(names)):
        try:
            with entered(name):
                top = top_level()
                exclusion = Exclusion(loaded.exclude, top, options.exclude or ())
                its = _of_revisions(name, policy, exclusion.for_commits(top), options)
        except (ThoughtleaksError, OSError) as error:
            its = Outcome()
            its.errors.append(problem_for(".", error))
        for problems in (its.errors, its.not_inspected):
            problems[:] = (Problem(tidy(os.path.join(name, path)), reason) for path, reason in problems)
        audited.append(Audited(name, its))
        outcome.add(its)
    context = Context(history=True, advice=history_advice.after_history(outcome), audited=tuple(audited))
    return finish(outcome, options, context)


def _of_a_push(policy: Policy, is_excluded: IsExcluded | None, options: Options) -> int:
    sent = push.pushed(options.paths)
    checked = check_push(sent, Audit(Range(), policy, is_excluded, options.jobs, is_of_a_push=True))
    if checked.outcome.allowed and (warning := about_the_allowlist("HEAD")):
        console.err(warning)
    if console.is_silent(checked.outcome, options):
        return CLEAN
    if checked.unanswered:
        console.err(history_advice.about_no_answer(checked.unanswered))
    advice = history_advice.after_push(remedy_for_sender(sent, checked), options, with_entire=sent.with_entire)
    return finish(checked.outcome, options, Context(history=True, advice=advice))


def _of_what_is_received(top: str, options: Options) -> int:
    offered = push.received()
    loaded, allowed = settings_at_head(top, options, _warn_of_broken_settings)
    is_excluded = Exclusion(loaded.exclude, top, options.exclude or ()).for_commits(top)
    audit = Audit(Range(), policy_for(options, loaded, allowed), is_excluded, options.jobs, is_of_a_push=True)
    checked = check_received(offered, audit)
    if console.is_silent(checked.outcome, options):
        return CLEAN
    advice = history_advice.after_receive(remedy_from_server(offered, checked))
    return finish(checked.outcome, options, Context(history=True, advice=advice))


def _warn_of_broken_settings(error: ThoughtleaksError) -> None:
    console.err(history_advice.about_broken_settings(error))
