"""A repository in which nobody has left a note yet. That is no error."""

from graphmodel.answers.projects import Confined, folder_of
from graphmodel.diagnostics import Code, GraphModelError
from graphmodel.git import top_of

NO_NOTE = (
    "There is no handoff here yet. When work ends or pauses, leave one as "
    "`.handoff/HANDOFF-001.md`, with the headings Current state, Next steps, Decisions and "
    "What did not work."
)


def without_notes(cause: GraphModelError, project: str | None) -> str | None:
    """The top of the reader's checkout, if `cause` says no more than that it has no notes."""
    is_other = isinstance(project, Confined) and project != project.within
    if is_other or cause.diagnostics[0].code not in (Code.NO_GRAPH, Code.UNKNOWN_PROJECT):
        return None
    if not ((folder := folder_of(project)) and (top := top_of(folder))):
        return None
    # Too slow to load for every search.
    from graphmodel.handoffs.conventions import load_conventions
    from graphmodel.handoffs.previews import Previews
    from graphmodel.sources.discovery import discover

    return None if discover([folder], Previews(load_conventions())).collections else top
