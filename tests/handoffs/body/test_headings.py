import pytest

from graphmodel.handoffs.body.headings import PROGRESS, heading_matches
from graphmodel.handoffs.conventions import load_conventions

HEADINGS = {
    "decision": "5. Key Decisions & Rationale|<decisions_made>|Decisioni prese|Decisiones tomadas"
    "|Assumptions and decisions|Judgment calls|確定した方針"
    "|Why we chose gas|Why gas instead of wood|Lo que se decidió|技術選型|Decyzje"
    "|Direction confirmed by the user|Architecture decision records"
    "|Decisions since the previous handoff"
    "|Decisões|Décisions clés|Getroffene Entscheidungen|近期关键决策|決定事項|주요 결정 사항",
    "failure": "❌ What Didn’t Work / Cautions|FAILED APPROACHES (don't repeat)|Dead-ends"
    "|Already tried|Rejected alternatives|Intentos que no funcionan|試過的方案|시도한 것"
    "|Blind alleys|Fixes that didn't help|Pistes abandonnées|試したが遅かった案|효과 없었던 시도"
    "|Things that don't work|Tried then abandoned|试过但失败的|<attempted_approaches>"
    "|Cosa non ha funzionato|Lo que no funcionó|O que não funcionou|Ce qui n'a pas marché"
    "|Was nicht funktioniert hat|失败的尝试|うまくいかなかったこと|실패한 접근법",
    "next_action": "Next: pick one|Follow-up|Active TODOs (2)|Status and next steps"
    "|Open questions / next steps|Next three small steps|What to bake next|Was noch fehlt"
    "|What needs work|Features to add|Not wired yet|Mejoras futuras|尚未實作|Yapılacaklar"
    "|Next bake|Suggested next batch|Pending cleanup|Chores remaining|Open|Path forward"
    "|Recetas pendientes|后续安排|今後の改善|남은 확인|Next steps to fix oven errors"
    "|Opening checklist for the next session|What is still missing"
    "|Prossimi passi|Próximos pasos|O que NÃO foi feito|Prochaines étapes|Nächste Schritte"
    "|三、下一步计划|次にやること|다음 할일|Следующие шаги"
    "|还没修的问题|Bugs we have not fixed|Что ещё не сделано|Noch offene Fehler|Bugs (still open)"
    "|Testes ainda NÃO escritos|接手后优先做的事情|残っている不具合|즉시 수정 필요"
    "|Needs human review|Следующее действие|미결 문제",
    "durable_fact": "Watch Out For|Constraints & gotchas|Cosa ha funzionato|Lecciones aprendidas"
    "|Worth remembering|What may trip you up|Zu beachten|接手须知|気をつけること"
    "|Context for the resuming agent|What the next agent should know|Printer quirks"
    "|What I wish I'd known|Fragile areas|Cosas que hay que saber|Choses à connaître|請注意"
    "|Armadilhas|Pièges|Erkenntnisse|注意事项|ハマりどころ|주의 사항"
    "|Coding conventions|Key architecture notes|Подводные камни|必ず守る規約"
    "|Things that will waste your time|Remaining risks|Riesgos|決定的な発見",
    "open_question": "Unresolved decisions and blockers|Decisions (pending)|Domande aperte"
    "|未決定事項|Decisions we need from the baker|Decisiones por tomar",
    "constraint": "Hard rules|Vincoli|技術的な制約",
    "none": "Deferred items|Next steps (out of scope)|Files to Watch|Completed|Decision tree"
    "|Out of scope / follow-ups|Next steps (all done)|What to read next"
    "|Files for the remaining chores|Known failures|Follow-ups completed today"
    "|Where to look next",
    PROGRESS: "Current Progress|In corso",
    None: "Dead code removal|Next.js upgrade|Goal|Context|Error handling|What's working|🚀"
    "|Search & knowledge|Not attempted|Next run commands|Day 2 (continuation)|Tickets (open)"
    "|Bugs fixed|已修复的问题|How to debug open issues|Architecture overview"
    "|Built but not deployed|Why this matters|If the bell needs fixing"
    "|File map (what the next steps touch)|下次要看的文件|Known issues|Build order",
}


@pytest.mark.parametrize(
    ("type", "heading"), [(t, h) for t, headings in HEADINGS.items() for h in headings.split("|")]
)
def test_a_heading_has_its_type(type, heading):
    assert load_conventions().vocabulary.meaning(heading).type == type


def test_a_named_section_is_matched_as_headings_are_typed():
    assert heading_matches("2. 📁 **FILES MODIFIÉS** (3)", "files modifies")
    assert heading_matches("Commits / Pull requests", "Pull request")
    assert not heading_matches("Files to watch", "Files")
    assert not heading_matches("🚀", "🎯")
