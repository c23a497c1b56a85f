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
}

__all__ = [
    "Diagnostic",
    "GraphModelError",
    "Plan",
    "Target",
    "WriteResult",
    "compile_model",
    "explain",
    "import_handoffs",
    "read",
    "rebuild",
    "reconcile",
    "snapshot",
    "sync",
    "validate_model",
]

TYPE_CHECKING = False  # as `typing`'s, whose import would slow `--help` by a third
if TYPE_CHECKING:
    from graphmodel.compiler.plan import Plan
    from graphmodel.diagnostics import Diagnostic, GraphModelError
    from graphmodel.executor.target import Target
    from graphmodel.workflows.importing import import_handoffs, rebuild, reconcile
    from graphmodel.workflows.inspecting import explain, read, snapshot
    from graphmodel.workflows.models import compile_model, validate_model
    from graphmodel.workflows.results import WriteResult
    from graphmodel.workflows.syncing import sync
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(__import__(f"graphmodel.{module}", fromlist=[name]), name)
        raise AttributeError(f"module 'graphmodel' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
