"""Compile a YAML graph model to Cypher and keep a graph true to your Markdown handoffs.

The names in `__all__` are the public API, with the fields of what they return. Every module
below this one is private and may change. Each name is imported when it is first used.
"""

__version__ = "0.1.0"

_EXPORTS = {
    "diagnostics": ("Diagnostic", "GraphModelError"),
    "compiler.plan": ("Plan",),
    "executor.target": ("Target",),
    "workflows.results": ("WriteResult",),
    "workflows.models": ("validate_model", "compile_model"),
    "workflows.inspecting": ("explain", "read", "snapshot"),
    "workflows.syncing": ("sync",),
    "workflows.importing": ("import_handoffs", "reconcile", "rebuild"),
    "workflows.saving": ("import_saved", "import_pending"),
    "workflows.forgetting": ("forget",),
    "workflows.overview": ("status",),
    "workflows.exporting": ("collect", "export", "extract"),
    "workflows.validating": ("validate",),
    "workflows.inventorying": ("inventory",),
    "workflows.recovering": ("recover",),
    "workflows.publishing": ("publish",),
    "workflows.asking": ("ai_requests", "ai_apply"),
    "workflows.answering": ("ai_run",),
    "recall.querying": ("query",),
    "recall.searching": ("search",),
    "recall.serving": ("serve",),
    "recall.briefing.writing": ("brief",),
    "recall.page.writing": ("view",),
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
    "collect",
    "compile_model",
    "explain",
    "export",
    "extract",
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
    "snapshot",
    "status",
    "sync",
    "validate",
    "validate_model",
    "view",
]

TYPE_CHECKING = False  # as `typing`'s, whose import would slow `--help` by a third
if TYPE_CHECKING:
    from graphmodel.compiler.plan import Plan
    from graphmodel.diagnostics import Diagnostic, GraphModelError
    from graphmodel.executor.target import Target
    from graphmodel.recall.briefing.writing import brief
    from graphmodel.recall.page.writing import view
    from graphmodel.recall.querying import query
    from graphmodel.recall.searching import search
    from graphmodel.recall.serving import serve
    from graphmodel.workflows.answering import ai_run
    from graphmodel.workflows.asking import ai_apply, ai_requests
    from graphmodel.workflows.exporting import collect, export, extract
    from graphmodel.workflows.forgetting import forget
    from graphmodel.workflows.importing import import_handoffs, rebuild, reconcile
    from graphmodel.workflows.inspecting import explain, read, snapshot
    from graphmodel.workflows.inventorying import inventory
    from graphmodel.workflows.models import compile_model, validate_model
    from graphmodel.workflows.overview import status
    from graphmodel.workflows.publishing import publish
    from graphmodel.workflows.recovering import recover
    from graphmodel.workflows.results import WriteResult
    from graphmodel.workflows.saving import import_pending, import_saved
    from graphmodel.workflows.syncing import sync
    from graphmodel.workflows.validating import validate
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(__import__(f"graphmodel.{module}", fromlist=[name]), name)
        raise AttributeError(f"module 'graphmodel' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
