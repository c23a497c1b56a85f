"""Compile a YAML graph model to Cypher and keep a graph true to your Markdown handoffs.

The names in `__all__` are the public API, with the fields of what they return. Every module
below this one is private and may change. Each name is imported when it is first used.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:  # the one list of public names
    from graphmodel.agents.capture import remember as remember
    from graphmodel.agents.capture import retire as retire
    from graphmodel.agents.hook.run import hook as hook
    from graphmodel.agents.serve import serve as serve
    from graphmodel.agents.setup.run import setup as setup
    from graphmodel.ai_verbs.exchange import ai_apply as ai_apply
    from graphmodel.ai_verbs.exchange import ai_requests as ai_requests
    from graphmodel.ai_verbs.run import ai_run as ai_run
    from graphmodel.answers.named import Written as Written
    from graphmodel.answers.projects import Here as Here
    from graphmodel.answers.query import query as query
    from graphmodel.answers.show import show as show
    from graphmodel.briefing.brief import brief as brief
    from graphmodel.compiler.plan import Plan as Plan
    from graphmodel.diagnostics import Diagnostic as Diagnostic
    from graphmodel.diagnostics import GraphModelError as GraphModelError
    from graphmodel.dumps.dump import dump as dump
    from graphmodel.dumps.feed import feed as feed
    from graphmodel.engines.target import Target as Target
    from graphmodel.modelling.check import check_plan as check_plan
    from graphmodel.modelling.explain import explain as explain
    from graphmodel.modelling.load import compile_model as compile_model
    from graphmodel.modelling.load import validate_model as validate_model
    from graphmodel.modelling.read import read as read
    from graphmodel.modelling.workbench.coverage import coverage as coverage
    from graphmodel.modelling.workbench.testing import test_model as test_model
    from graphmodel.modelling.workbench.trace import trace as trace
    from graphmodel.page.view import view as view
    from graphmodel.searching.search import excerpt as excerpt
    from graphmodel.searching.search import search as search
    from graphmodel.sidecars.export import collect as collect
    from graphmodel.sidecars.export import export as export
    from graphmodel.sidecars.export import extract as extract
    from graphmodel.sidecars.imports import import_handoffs as import_handoffs
    from graphmodel.sidecars.imports import rebuild as rebuild
    from graphmodel.sidecars.imports import reconcile as reconcile
    from graphmodel.sidecars.inline import facts as facts
    from graphmodel.sidecars.queue import import_pending as import_pending
    from graphmodel.sidecars.queue import import_saved as import_saved
    from graphmodel.sidecars.recovery.inventory import inventory as inventory
    from graphmodel.sidecars.recovery.publish import publish as publish
    from graphmodel.sidecars.recovery.recover import recover as recover
    from graphmodel.sidecars.supplied import validate as validate
    from graphmodel.syncing.forget import forget as forget
    from graphmodel.syncing.results import PartlySyncedError as PartlySyncedError
    from graphmodel.syncing.results import WriteResult as WriteResult
    from graphmodel.syncing.snapshot import snapshot as snapshot
    from graphmodel.syncing.status import status as status
    from graphmodel.syncing.sync import sync as sync
    from graphmodel.syncing.watch import watch as watch
else:
    # Not by lazy_loader, which would leave a function in this module without its mask.
    _MODULE_OF = {
        alias.name: statement.module
        for block in ast.parse(Path(__file__).read_bytes()).body
        if isinstance(block, ast.If)
        for statement in block.body
        for alias in statement.names
    }
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'graphmodel' has no attribute {name!r}")
        found = getattr(import_module(_MODULE_OF[name]), name)
        if isinstance(found, type):
            return found
        verb = import_module("graphmodel.text.exits").guarded(found)  # so that none forgets to mask
        verb.__module__ = __name__  # where `pickle` finds it
        verb.__name__ = verb.__qualname__ = name
        return verb

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
