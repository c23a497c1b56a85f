"""The types that public functions return, for annotations. Nothing here exists at run time."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphmodel.ai_verbs.exchange import AiApplyResult as AiApplyResult
    from graphmodel.ai_verbs.run import AiRunResult as AiRunResult
    from graphmodel.answers.results import Answer as Answer
    from graphmodel.modelling.read import Reading as Reading
    from graphmodel.modelling.workbench.coverage import Coverage as Coverage
    from graphmodel.modelling.workbench.coverage import RuleCoverage as RuleCoverage
    from graphmodel.modelling.workbench.effect import Effect as Effect
    from graphmodel.modelling.workbench.testing import Tested as Tested
    from graphmodel.sidecars.export import ExportResult as ExportResult
    from graphmodel.sidecars.queue import QueueResult as QueueResult
    from graphmodel.sidecars.recovery.inventory import InventoryResult as InventoryResult
    from graphmodel.sidecars.recovery.publish import PublishResult as PublishResult
    from graphmodel.sidecars.recovery.recover import RecoveryResult as RecoveryResult
    from graphmodel.syncing.status import GraphStatus as GraphStatus
    from graphmodel.syncing.status import QueueStatus as QueueStatus
    from graphmodel.syncing.status import Status as Status
