"""Compile a YAML graph model to Cypher and keep a graph true to your Markdown handoffs.

The names in `__all__` are the public API, with the fields of what they return. Every module
below this one is private and may change. Each name is imported when it is first used.
"""

__version__ = "0.3.0"

_EXPORTS = {
    "diagnostics": ("Diagnostic", "GraphModelError"),
    "compiler.plan": ("Plan",),
    "engines.target": ("Target",),
    "executor.results": ("WriteResult",),
    "modelling.load": ("validate_model", "compile_model"),
    "modelling.check": ("check_plan",),
    "modelling.explain": ("explain",),
    "modelling.workbench.trace": ("trace",),
    "modelling.workbench.coverage": ("coverage",),
    "modelling.workbench.testing": ("test_model",),
    "modelling.read": ("read",),
    "syncing.snapshot": ("snapshot",),
    "syncing.sync": ("sync",),
    "sidecars.imports": ("import_handoffs", "reconcile", "rebuild"),
    "sidecars.queue.retry": ("import_saved", "import_pending"),
    "syncing.forget": ("forget",),
    "syncing.status": ("status",),
    "sidecars.export": ("collect", "export", "extract"),
    "sidecars.inline": ("facts",),
    "sidecars.validate": ("validate",),
    "sidecars.recovery.inventory": ("inventory",),
    "sidecars.recovery.recover": ("recover",),
    "sidecars.recovery.publish": ("publish",),
    "dumps.dump": ("dump",),
    "ai_verbs.exchange": ("ai_requests", "ai_apply"),
    "ai_verbs.run": ("ai_run",),
    "answers.query": ("query",),
    "searching.search": ("search",),
    "answers.show": ("show",),
    "agents.serve": ("serve",),
    "agents.setup.run": ("setup",),
    "briefing.brief": ("brief",),
    "page.view": ("view",),
}

__all__ = [
    "Diagnostic",
    "GraphModelError",
    "Plan",
    "Target",
    "WriteResult",
    "ai_apply",
    "ai_requests",
    "ai_run",
    "brief",
    "check_plan",
    "collect",
    "compile_model",
    "coverage",
    "dump",
    "explain",
    "export",
    "extract",
    "facts",
    "forget",
    "import_handoffs",
    "import_pending",
    "import_saved",
    "inventory",
    "publish",
    "query",
    "read",
    "rebuild",
    "reconcile",
    "recover",
    "search",
    "serve",
    "setup",
    "show",
    "snapshot",
    "status",
    "sync",
    "test_model",
    "trace",
    "validate",
    "validate_model",
    "view",
]

TYPE_CHECKING = False  # as `typing`'s, whose import would slow `--help` by a third
if TYPE_CHECKING:
    from graphmodel.agents.serve import serve
    from graphmodel.agents.setup.run import setup
    from graphmodel.ai_verbs.exchange import ai_apply, ai_requests
    from graphmodel.ai_verbs.run import ai_run
    from graphmodel.answers.query import query
    from graphmodel.answers.show import show
    from graphmodel.briefing.brief import brief
    from graphmodel.compiler.plan import Plan
    from graphmodel.diagnostics import Diagnostic, GraphModelError
    from graphmodel.dumps.dump import dump
    from graphmodel.engines.target import Target
    from graphmodel.executor.results import WriteResult
    from graphmodel.modelling.check import check_plan
    from graphmodel.modelling.explain import explain
    from graphmodel.modelling.load import compile_model, validate_model
    from graphmodel.modelling.read import read
    from graphmodel.modelling.workbench.coverage import coverage
    from graphmodel.modelling.workbench.testing import test_model
    from graphmodel.modelling.workbench.trace import trace
    from graphmodel.page.view import view
    from graphmodel.searching.search import search
    from graphmodel.sidecars.export import collect, export, extract
    from graphmodel.sidecars.imports import import_handoffs, rebuild, reconcile
    from graphmodel.sidecars.inline import facts
    from graphmodel.sidecars.queue.retry import import_pending, import_saved
    from graphmodel.sidecars.recovery.inventory import inventory
    from graphmodel.sidecars.recovery.publish import publish
    from graphmodel.sidecars.recovery.recover import recover
    from graphmodel.sidecars.validate import validate
    from graphmodel.syncing.forget import forget
    from graphmodel.syncing.snapshot import snapshot
    from graphmodel.syncing.status import status
    from graphmodel.syncing.sync import sync
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                found = getattr(__import__(f"graphmodel.{module}", fromlist=[name]), name)
                if isinstance(found, type):
                    return found
                from graphmodel.text.exits import guarded

                verb = guarded(found)  # so that no verb can forget to mask
                verb.__module__ = __name__  # where `pickle` finds it
                return verb
        raise AttributeError(f"module 'graphmodel' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
