# How people write handoffs. A model adds to `headings` and `metadata` under the same keys.
# After a change, `make generated` writes conventions.json, which is what the program loads.
#
# Phrases are compared without case, accents, apostrophes, emoji, numbers or a plural `s`.
# `names` must be a whole part of a heading, give or take `qualifiers`; `keywords` may stand anywhere
# in it, and a `*` inside one stands for up to three words. A `*` at one end ties the keyword to the
# other end of the heading: that is a weak hint, tried last, and under `none` it only vetoes
# another hint. The languages only sort the lists: every heading is tried against all of them.
version: 1

# Each Chinese phrase and sign below also counts in traditional characters.
traditional: >-
  万萬 个個 为為 么麼 习習 优優 会會 余餘 债債 关關 决決 几幾 划劃 则則 别別 办辦 务務 动動 区區 单單
  却卻 参參 发發 变變 启啟 响響 围圍 图圖 处處 备備 复復 学學 实實 将將 尝嘗 废廢 开開 弃棄 弯彎 当當
  录錄 径徑 态態 总總 惯慣 户戶 执執 扩擴 择擇 据據 搁擱 数數 断斷 无無 时時 暂暫 术術 机機 条條 来來
  构構 标標 树樹 样樣 档檔 残殘 没沒 泪淚 测測 点點 状狀 现現 着著 码碼 确確 紧緊 红紅 约約 级級 线線
  细細 经經 结結 继繼 续續 缓緩 节節 范範 补補 装裝 规規 览覽 计計 认認 训訓 议議 记記 设設 证證 识識
  词詞 试試 话話 误誤 说說 读讀 败敗 费費 轮輪 达達 过過 还還 这這 进進 远遠 迟遲 选選 遗遺 锁鎖 错錯
  键鍵 长長 闭閉 问問 间間 队隊 阶階 险險 项項 顺順 须須 题題 风風 验驗 骤驟 后後

headings:
  decision:
    keywords:
      en: [decisions, decision log, design choices, architectural choices, technical choices,
        rulings, judgment calls, judgement calls, design calls, chosen approach, agreed approach,
        settled questions, architecture decision records]
      it: [decisioni, decisione, scelte progettuali, scelte tecniche, scelte architetturali]
      es: [decisiones]
      pt: [decisões, decisão]
      fr: [choix techniques, choix d'architecture, choix de conception, arbitrages, choix retenus]
      de: [Entscheidungen, Entscheidung, Designentscheidungen, Architekturentscheidungen, Beschlüsse]
      zh: [决策, 決策, 决定, 决议, 技术选型, 已确定, 已拍板, 已定方案, 已确认的方案, 设计选择,
        方案选择]
      ja: [決定, 設計判断, 判断事項, 決めたこと, 決まっ, 確定した, 確定判断, 決着済, 判断メモ, 技術選定,
        採用した方針]
      ko: [결정, 설계 판단, 확정된, 정한 것, 합의된]
      ru: [решения, принятое решение, решений, договорённости, что решили]
      id: [keputusan]
      vi: [quyết định]
      pl: [decyzje]
      nl: [beslissingen, besluiten]
      tr: [kararlar]
      uk: [рішення]
      he: [החלטות]
    names:
      en: [decided, what we decided, what was decided, choices, settled, agreed, ADRs,
        design rationale, trade offs accepted, accepted trade offs, calls I made, locked in,
        trade offs, tradeoffs]
      it: [scelte, scelte fatte, deciso]
      es: [acuerdos, decidido]
      pt: [escolhas]
      fr: [choix, choix faits, décidé]
      de: [entschieden, Festlegungen]
      zh: [取舍, 设计取舍]
      ja: [判断, 合意事項, 確定事項, 設計方針]
      ko: [합의 사항, 확정 사항]
  durable_fact:
    keywords:
      en: [what worked, what has worked, what went well, that worked,
        approaches that worked, successful approaches, learnings, lessons, learned, learnt,
        discoveries, gotchas, pitfalls, caveats, watch out, important context, critical context,
        key context, essential context, patterns discovered, discovered patterns, key findings,
        key insights, takeaways, footguns, landmines, things to know, need to know, good to know,
        keep in mind, things to remember, important notes, notes for next, notes for the next,
        context to remember, hard won, sharp edges, worth knowing, non obvious, be aware,
        things that will bite, important information, important details, context for next,
        context for the next, context for resuming, context for the resuming, key observations,
        tips for, advice for, mistakes to avoid, important patterns, key patterns,
        codebase patterns, to watch, traps, should know, must know, next agent should know,
        next session should know, quirks, insights, watchouts, bit us, bit me, will bite,
        that cost * time, don't forget, be careful, patterns established, established patterns,
        patterns to follow, critical notes, critical details, useful context, notes * future,
        notes * next session, notes * next agent, context * next session, context * next agent,
        research findings, found out, what succeeded, successful patterns, what helped,
        surprised me, surprised us, trip * up, tripped * up, easy to get wrong, important to know,
        know before, things to note, worth remembering, worth noting, critical information,
        verified facts, established facts, tribal knowledge, context * lost, context * need,
        context to preserve, context worth, important * context, critical * context,
        important * notes, watch for, danger zones, notes for whoever, notes for resuming,
        conventions, load bearing, codebase reminders, best practices established, do not forget]
      it: [cosa ha funzionato, lezioni, context importante, contesto importante, scoperte, insidie,
        trappole, note importanti, da sapere, da ricordare, apprendimenti, imparato, convenzioni, lezione]
      es: [qué funcionó, lecciones, aprendizajes, contexto importante, contexto crítico, hallazgos,
        descubrimientos, trampas, notas importantes, a tener en cuenta, aprendido, sí funcionó,
        contexto * crítico, contexto clave, cosas a saber, notas * próximo agente,
        notas * próxima sesión, convenciones, no * olvidar]
      pt: [o que funcionou, o que deu certo, lições, aprendizados, aprendizagens, descobertas,
        armadilhas, pegadinhas, pontos de atenção, observações importantes, aprendemos,
        contexto essencial, notas * próxima sessão, convenções]
      fr: [ce qui a fonctionné, ce qui a marché, leçons, enseignements, apprentissages,
        découvertes, contexte important, pièges, points d'attention, points de vigilance,
        à retenir, à savoir, notes importantes, a appris, contexte clé]
      de: [was funktioniert hat, was hat funktioniert, Erkenntnisse, gelernt, wichtiger Kontext,
        Fallstricke, Stolperfallen, Stolpersteine, wichtige Hinweise, gut zu wissen, zu beachten,
        was gut lief, Wissenswertes, Hinweise * nächste, Konventionen, wissen muss, bekannte Fallen]
      zh: [注意事项, 注意事項, 经验, 經驗, 教训, 教訓, 踩坑, 踩过的坑, 坑点, 陷阱, 关键发现,
        重要发现, 重要上下文, 关键上下文, 重要背景, 有效的方法, 有效做法, 成功的方法, 的备注,
        重要提醒, 重要提示, 重要信息, 重要資訊, 關鍵發現, 避坑, 已知坑, 的坑, 易错点, 关键事实,
        需要注意, 特别注意, 须知, 須知, 有效的方案, 成功的做法, 重要说明, 心得, 關鍵資訊,
        要记住, 开发约定, 代码约定, 项目约定, 重要约定, 代码规范]
      ja: [うまくいったこと, 上手くいったこと, 学び, 学んだこと, 知見, 注意点, ハマり, 落とし穴,
        わかったこと, 分かったこと, 重要なコンテキスト, 重要な発見, 申し送り, 気づき, 反省点,
        重要な情報, 決定的な発見, 気をつける, 判明した, 覚えておく, 効果があった]
      ko: [주의사항, 주의할 점, 주의점, 유의사항, 배운 점, 배운 것, 교훈, 잘된 점, 잘 된 것,
        성공한 접근, 중요 컨텍스트, 중요한 컨텍스트, 핵심 발견, 알게 된, 함정, 알아야 할, 알아둘,
        학습한, 중요 정보, 기억할, 조심할, 효과 있었던, 성공한 것, 잘 작동한, 인사이트,
        컨벤션, 까먹, 잊지 말, 주의해야 할]
      ru: [грабли, подводные камни, уроки, что сработало, важно знать, важный контекст, нюансы,
        ловушки, соглашения, не забыть, обратить внимание]
      id: [catatan penting]
      vi: [lưu ý, bài học]
    names:
      en: [worked, worked well, warnings, cautions, findings, insights, quirks, facts, tips,
        reminders, remember, heads up, beware, critical knowledge, knowledge gained, things to avoid, surprises,
        anti patterns, knowledge to keep, hazards, what we know]
      it: [attenzione, avvertenze]
      es: [alertas, advertencias, cuidado, ojo, precauciones]
      pt: [atenção, avisos, cuidados]
      fr: [attention, avertissements]
      de: [Achtung, Warnungen, Lehren, Fallen]
      zh: [注意, 坑, 发现, 警告, 提醒]
      ja: [発見, 罠, 留意点]
      ko: [주의, 발견, 발견 사항, 경고]
      ru: [важно, внимание, выводы, находки]
  next_action:
    keywords:
      en: [next steps, next actions, next tasks, next work, next moves, next priorities,
        action items, what's next, what is next, what to do next, what comes next, up next,
        next up, do next, remaining work, remaining tasks, remaining steps, remaining items,
        work remaining, pending work, pending tasks, pending items, pending actions,
        outstanding work, outstanding tasks, outstanding items, open tasks, open loops, open work,
        not yet done, not done yet, what's left, what is left, what remains, what's remaining,
        left to do, still to do, needs to be done, needs doing, needs to happen, unfinished, todos,
        follow ups, followups, loose ends, incomplete work, work left, was not done, is not done,
        isn't done, wasn't done, not yet implemented, needs to be built, next session should,
        next agent should, to be done, what to work on, follow up, tasks remaining,
        items remaining, steps remaining, remaining from, remaining plan, remaining actions,
        remaining implementation, remaining features, left undone, next * steps, next * actions,
        next * tasks, next * priorities, next * work, remaining * work, remaining * tasks,
        remaining * steps, remaining * items, pending * tasks, pending * work, pending * items,
        outstanding * work, what to * next, things to * next, where to * next, what * is not done, what's needed, what is needed,
        what * still needs, what's * missing, what is * missing, what is not here, still to build,
        not yet built, not built yet, not implemented yet, needs to be completed, incomplete tasks,
        uncompleted, follow on work, left for next, remaining before, remaining for, remaining to,
        open items, actions required, required actions, checklist * next session,
        tasks * next session, plan * next session, priorities * next session, goals * next session,
        work * next session, start * next session, next session * checklist, next session * focus,
        next session * start, next *, remaining *, pending *, outstanding *, "* remaining",
        "* outstanding", "* next", first * next session, tasks * next agent, work not complete,
        not finished, didn't complete, didn't finish, did not finish, continuation plan,
        action plan, where we're going, where to go from, if you pick this up, path forward,
        way forward, planned work, work queue, first thing to do, do first, do this first,
        what to do now, steps required, yet to do, still missing, still outstanding, "* open",
        plan from here, do these *, do this *, do the following *, loose threads, still broken,
        open carry forward, stays open]
      it: [prossimi passi, prossimo passo, prossime azioni, prossima azione, prossimi step,
        prossime mosse, passi successivi, da fare, lavoro rimanente, cosa resta, cosa manca,
        prossime *, prossimo *, "* rimanenti"]
      es: [próximos pasos, siguientes pasos, próximas acciones, tareas pendientes,
        trabajo pendiente, por hacer, qué falta, qué queda, qué hacer, qué sigue, pasos siguientes,
        próximas tareas, próximo *, próxima *, siguiente *, pendientes *, "* pendientes",
        trabajo restante, sin terminar]
      pt: [próximos passos, próximas ações, próxima ação, próximas etapas, pendências, a fazer,
        tarefas pendentes, trabalho restante, não foi feito, próximas tarefas, "* pendentes",
        "* restantes", itens em aberto, o que * falta]
      fr: [prochaines étapes, prochaines actions, étapes suivantes, à faire, reste à faire, travail restant,
        tâches restantes, ce qui reste, prochaines tâches, prochaine *, prochain *, qu'il reste,
        tâches en attente, actions à mener, suite à donner, non commencé, non terminé]
      de: [nächste Schritte, nächster Schritt, nächsten Schritte, offene Aufgaben,
        nächste Aufgaben, zu tun, zu erledigen, verbleibende Arbeit, verbleibende Aufgaben,
        als Nächstes, was * fehlt, nächste *, offene To-dos, offene Arbeiten, was * offen,
        nicht erledigt, weiteres Vorgehen, wie * weiter]
      zh: [下一步, 待办, 待辦, 后续步骤, 後續步驟, 后续工作, 後續工作, 后续任务, 后续计划,
        后续建议, 剩余工作, 剩余任务, 未完成, 待完成, 接下来, 接下來, 剩餘工作, 剩餘任務, 下次继续,
        遗留任务, 待实现, 下一阶段, 后续*, 後續*, 下一*, 下次*, 剩余*, 剩餘*, 下階段, 还没做,
        待跟进, 待开发, 遗留工作, 已知遗留, 未竟, 接手*第一步, 未完事项, 待解决, 还没做的]
      ja: [次のステップ, 次のアクション, 次にや, 次やる, 次回やる, 次のタスク, 次の作業,
        次の一手, 次にすべき, 残タスク, 残作業, 残りのタスク, 残りの作業, 残課題, 未完了, やること,
        やるべきこと, ネクストアクション, ネクストステップ, 次回の作業, 次回のタスク,
        残っている作業, 次の*, 今後の*, 残りの*, 積み残し, やり残し, 残っていること]
      ko: [다음 단계, 다음 작업, 다음 스텝, 다음 액션, 할 일, 남은 작업, 남은 일, 잔여 작업,
        후속 작업, 미완료, 해야 할, 후속 조치, 다음에 할, 남은 과제, 향후 작업, 다음 우선순위,
        진행 예정, 미해결 작업, 미해결 과제, 다음 *, 남은 *, 향후 *, 이어서 할, 앞으로 할, 진행할]
      ru: [следующие шаги, следующий шаг, дальнейшие шаги, что дальше, что осталось,
        осталось сделать, запланировано, что делать]
      id: [langkah berikutnya, langkah selanjutnya]
      vi: [còn làm, bước tiếp theo, việc cần làm, việc tiếp theo]
      pl: [do zrobienia, następne kroki, kolejne kroki]
      nl: [volgende stappen, nog te doen, actiepunten]
      tr: [yapılacaklar, sonraki adımlar, sıradaki adımlar]
      uk: [наступні кроки, що залишилось]
      th: [ขั้นตอนถัดไป, สิ่งที่ต้องทำ]
    names:
      en: [next, pending, remaining, outstanding, to do, to do list, not done, not started,
        not yet started, open items, still open, incomplete, upcoming, upcoming work, next session,
        next session priorities, next session tasks, next session plan, next session goals,
        next time, next phase, next slice, next milestone, actions, priorities, first action,
        first move, still needed, still pending, open threads, remaining phases, remaining todo,
        next goal, remaining issues, pending verification, next priority, next objective, left,
        future work, future steps, future enhancements, future improvements, next iteration,
        next sprint, next stage, next experiments, next command, top priorities, priority tasks,
        remaining gaps, remaining polish, not implemented, your task, what you need to do,
        where to pick up, pick up here, to finish, to go live, owner actions, user actions,
        manual steps, priority queue, plan from here, instructions for next agent, then,
        recommendations, planned, queued, work items, backlog]
      it: [in sospeso, rimanente, prossima sessione]
      es: [pendientes, próxima sesión, siguiente, falta, para la próxima sesión]
      pt: [pendentes, próxima sessão, próximo, restante, em aberto]
      fr: [en attente, restant, suite, prochaine session, ensuite, reste,
        pour la prochaine session]
      de: [offen, noch offen, offene Punkte, ausstehend, nächste Session, nächste Sitzung,
        offene Themen, aufzugreifen]
      zh: [后续, 後續, 待处理, 待處理, 待做, 剩余, 后续事项, 遗留事项, 下次会话, 未做]
      ja: [次回, 次, 残り, 未着手, 未対応, 残件, 今後の予定, 今後の作業, 未実装, 未実施]
      ko: [다음, 다음 세션, 남은 것, 대기 중, 향후 계획, 미구현, 다음 할 일]
      ru: [дальше, далее, осталось, в планах]
  failure:
    keywords:
      en: [didn't work, did not work, hasn't worked, what failed, failed approaches,
        failed attempts, failed experiments, that failed, dead ends, what went wrong,
        tried and failed, tried and rejected, abandoned approaches, rejected approaches,
        unsuccessful, false starts, don't repeat, do not repeat, do not retry, don't retry,
        failed paths, ruled out, tried that didn't, tried but, things that broke, wrong turns,
        has not worked, things that don't work, that don't work, that do not work, failed ideas,
        failed hypotheses, failed fixes, failed * approaches, failed * attempts, tried * abandoned,
        tried * discarded, approaches * rejected, approaches * abandoned, discarded approaches,
        not to retry, not to repeat, negative results, disproven, disproved, didn't pan out,
        didn't help, didn't go well, went badly, blind alleys, red herrings, failed strategies,
        failed solutions, failed tries, rejected ideas, reverted experiments, approaches to avoid,
        do not try, don't try, not redo, what we tried, what was tried]
      it: [non ha funzionato, tentativi falliti, approcci falliti, vicoli ciechi, fallimenti,
        non ripetere]
      es: [no funcionó, intentos fallidos, enfoques fallidos, callejones sin salida, qué falló,
        que fallaron, lo que no funciona, no repetir, intentos descartados, enfoques descartados]
      pt: [não funcionou, não deu certo, tentativas falhas, abordagens falhas, que falharam,
        o que falhou, becos sem saída, tentativas fracassadas, tentativas sem sucesso]
      fr: [n'a pas fonctionné, n'a pas marché, a échoué, ont échoué, échecs, impasses,
        approches échouées, tentatives échouées, fausses pistes, ne pas refaire, infructueux,
        pistes abandonnées]
      de: [nicht funktioniert, nicht geklappt, Fehlversuche, gescheiterte Ansätze, Sackgassen,
        fehlgeschlagene Ansätze, fehlgeschlagene Versuche, gescheiterte Versuche, Fehlschläge,
        verworfene Ansätze, nicht wiederholen, Irrwege, was nicht ging, schiefging]
      zh: [失败的尝试, 失败尝试, 失败的方案, 失败方案, 失败的方法, 失败经验, 失敗的嘗試,
        无效的方法, 无效尝试, 行不通, 走不通, 弯路, 死胡同, 没有奏效, 未奏效, 试过*失败, 试过*无效,
        已排除, 失败的路径, 失敗的方法, 不可行的, 否决*方案, 放弃的方案, 无效方案, 不要再试,
        不要重复, 不要再碰, 没成功, 试过*没用]
      ja: [うまくいかなかった, 上手くいかなかった, 失敗したこと, 失敗したアプローチ, 失敗した試み,
        失敗した方法, ダメだった, 行き止まり, 試したが, 駄目だった, 効果がなかった, 却下した]
      ko: [실패한 접근, 실패한 시도, 실패한 것, 실패한 방법, 안 된 것, 안 됐던, 작동하지 않은,
        막다른, 시행착오, 시도했지만, 시도했으나, 효과 없었던, 실패했던, 폐기한 접근, 통하지 않은, 삽질]
      ru: [не сработало, не получилось, тупики, не повторять, что пробовали]
      pl: [nie zadziałało]
      nl: [niet werkte]
      uk: [не спрацювало]
    names:
      en: [failed, failures, mistakes, what doesn't work, what does not work, missteps, what broke,
        tried and abandoned, tried and discarded, approaches tried and discarded, what didn't,
        abandoned]
      it: [fallito, errori commessi]
      es: [fallos, fracasos]
      pt: [falhas, não repetir]
      fr: [erreurs commises]
      de: [gescheitert, fehlgeschlagen]
      zh: [失败, 失败记录]
      ja: [失敗]
      ko: [실패, 실패 사례]
  constraint:
    keywords:
      en: [constraints, invariants, guardrails, ground rules, hard rules, standing rules,
        non negotiables, user directives, user preferences, do not touch, don't touch,
        what not to do, should never]
      it: [vincoli, vincolo, invarianti]
      es: [restricciones, restricción, invariantes]
      pt: [restrições]
      fr: [contraintes]
      de: [Einschränkungen, Randbedingungen, Rahmenbedingungen, Vorgaben]
      zh: [约束, 約束, 红线, 禁止事项, 限制条件]
      ja: [制約, 禁止事項]
      ko: [제약, 금지 사항]
      ru: [ограничения, запреты]
    names:
      en: [rules, restrictions, do not, don'ts, must not]
      it: [regole]
      es: [reglas]
      pt: [regras]
      fr: [règles]
      de: [Regeln]
      zh: [规则, 規則]
      ja: [ルール]
      ko: [규칙]
      ru: [правила]
  open_question:
    keywords:
      en: [questions, blockers, unresolved decisions, open decisions, pending decisions,
        decisions needed, decisions pending, decisions required, decisions to make,
        decisions to be made, decisions awaiting, decisions still open, outstanding decisions,
        decision points, decisions for the user, decisions for you, decisions waiting, undecided,
        needs decision, needs a decision, awaiting decision, blocked on, blocked by,
        blocking issues, unknowns, decisions * need, decisions to confirm, decisions not yet,
        decisions left open, decisions under review]
      it: [domande, questioni aperte, decisioni aperte, decisioni da prendere, bloccanti, da decidere,
        decisioni in sospeso, punti aperti]
      es: [preguntas, bloqueos, bloqueantes, bloqueadores, decisiones pendientes,
        decisiones abiertas, dudas, decisiones por tomar]
      pt: [perguntas, questões, bloqueios, decisões pendentes, decisões em aberto, dúvidas,
        decisões a tomar]
      fr: [blocages, bloquants, décisions en attente, décisions à prendre, points ouverts]
      de: [Fragen, offene Entscheidungen, ausstehende Entscheidungen, Blockaden, zu entscheiden]
      zh: [开放问题, 未决, 待决, 待确认, 待確認, 待定, 阻塞, 未解决的问题, 未解决问题, 疑问,
        需要*决定, 待*决策, 待拍板]
      ja: [未解決, 未決, 未決定, ブロッカー, 質問, 要確認, 判断待ち, 決定待ち]
      ko: [미해결, 미결정, 질문, 블로커, 차단 요소, 결정 필요, 결정 대기, 확인 필요, 결정해야 할]
      ru: [вопросы, блокеры]
    names:
      en: [blocked, unresolved, open issues, unresolved issues, waiting on]
      it: [blocchi, bloccato]
      es: [bloqueado]
      fr: [bloqué]
      de: [blockiert]
  none:
    keywords:
      en: [files to watch, decision tree, decision matrix, machine learning, deep learning,
        reinforcement learning, learning rate, completed todos, resolved blockers, resolved questions,
        answered questions, previous next steps, prior next steps, old next steps,
        earlier next steps, superseded next steps, outdated next steps, definition of done, follow up prompt,
        completed action items, completed follow ups, completed next steps, decision engine,
        decision flow, learning path, todo app, files for next, commands for next, to read next,
        quick start for next, files *, "* files", "* commands", "* prompt", "* risks", "* warnings",
        "* errors", "* limitations", next js *, next config *, next auth *, known failures,
        previous action items, follow ups completed, action items completed, decision gate,
        learning resources, migrations applied, files * remaining, next session commands, todo api,
        lesson player, learning module, insights page, insights dashboard, success criteria,
        acceptance criteria, success metrics, validation criteria, key files, decision format,
        decision rules, follow up commits, where to look next, "* prompts", "* skills", gate decision]
      zh: ["*命令", "*文件", "*文档", "*提示词", "*风险", 决策树, 经验值]
      ja: ["*コマンド", "*ファイル", "*プロンプト", 処理済み]
      ko: [결정 트리, "* 프롬프트", "* 명령어", "* 파일", "* 문서"]
    names:
      en: [files, files modified, files changed, files touched, modified files, changed files,
        files created, relevant files, references, resources, related resources, links, artifacts,
        assumptions, environment state, recent commits, verification commands, commands,
        useful commands, quick start, how to resume, how to run, resume prompt, failing tests,
        files to touch, files to modify, files to change, files to create, files to read,
        files involved, success criteria, next session prompt, estimated effort, effort estimate,
        estimated time, time estimate, known limitations, current limitations]
      it: [file modificati, riferimenti]
      es: [archivos modificados, referencias]
      pt: [arquivos modificados]
      fr: [fichiers modifiés]
      de: [geänderte Dateien, Referenzen]
      zh: [修改的文件, 相关文件, 参考]
      ja: [変更ファイル, 関連ファイル]
      ko: [수정된 파일, 관련 파일]
      ru: [ключевые файлы, изменённые файлы]

# A heading that has no name or keyword is typed by the kinds of word in one of its parts, in any
# order. A rule fits if its kinds are all there and its `-kinds` are not. A `*` stands for any ending.
cues:
  # The first that fits decides.
  rules:
    - failure: [tried, failed]
    - failure: [attempted, -describing, -ahead, -not]
    - failure: [tried, not, effect, -describing]
    - failure: [failed, choice, -describing]
    - next_action: [not, done, -describing, -contrast]
    - next_action: [open, work, -done, -describing, -knowledge]
    - next_action: [open, fault, -done, -describing]
    - next_action: [open, fixing, -done, -describing]
    - next_action: [open, feature, -done, -describing]
    - next_action: [open, ahead, -done, -describing, -knowledge, -question, -risk]
    - next_action: [coming, work, -done, -describing, -lore]
    - next_action: [coming, course, -done, -describing]
    - next_action: [needed, fixing, -done, -describing, -not]
    - next_action: [needed, work, -done, -describing, -not, -lore, -routine]
    - next_action: [needed, done, -describing]
    - decision: [agreed, design, -not, -open]
    - decision: [reason, versus, -describing]
    - decision: [chose, -not, -open, -needed, -ahead, -describing]
    - durable_fact: [lore, -describing]
    - durable_fact: [weighty, knowledge, -describing]
    - durable_fact: [knowledge, ahead, -describing, -work]
    - durable_fact: [knowledge, resuming, -describing, -work]
    - durable_fact: [hazard, -describing, -done, -fixing]
    - durable_fact: [risk, -describing, -done, -question]
    - next_action: [ahead, fixing, -done, -describing, -not]
    - next_action: [ahead, feature, -done, -describing]
    - next_action: [coming, queue, -done, -describing]
    - next_action: [needed, person, -done, -describing, -knowledge, -not, -question, -risk]
  # The rest are too weak alone, and all that fit are tried against the section's text. These count
  # if it has the type's `signs`, or if nothing else in the note has the type.
  stand_ins:
    - next_action: [ahead, -done, -describing, -knowledge, -resuming, -not, -question, -risk, -rule]
    - next_action: [queue, -done, -describing, -design]
    - next_action: [open, -done, -describing, -knowledge, -question, -risk]
    - next_action: [wish, -done, -describing]
    - next_action: [resuming, -done, -describing, -knowledge]
  # These count only if it has the `signs`.
  leanings:
    - failure: [tried, -describing, -ahead, -coming, -open]
    - failure: [failed, -describing, -routine, -open]
    - decision: [agreed, -describing, -not, -open]
    - decision: [choice, -describing, -not, -open]
    - decision: [design, -describing]
    - durable_fact: [knowledge, -describing]
    - next_action: [fault, -done, -describing, -past]
    - next_action: [course, -done, -describing, -routine, -checklist, -design, -procedure]
    - next_action: [needed, -done, -describing, -routine, -rule, -not]
    - next_action: [coming, -done, -describing, -routine, -procedure, -numbered]
    - durable_fact: [design, -describing]
    - durable_fact: [habit, -describing]
  kinds:
    ahead:
      en: [next, tomorrow, upcoming, future, going forward, from here, afterwards, later,
        coming up, on deck, after this, after that]
      other: [prossim*, futur*, dopo, domani, próxim*, siguiente*, después, mañana, depois, amanhã,
        seguinte*, nächste*, künftig*, zukünftig*, danach, Ausblick, prochain*, demain, следующ*,
        дальнейш*, завтра, volgende, następn*, sonraki, berikutnya, selanjutnya, tiếp theo, 下个,
        下次, 下一, 后续, 後續, 未来, 未來, 明天, 次に, 次は, 次回, 今後, 将来, 繰越, 다음, 향후, 후속, 예정,
        seguir, successiv*, наступн*, далі, nästa, další, המשך, הבא, הבאים, التالية, 下一位, 之后,
        以后, 次セッション, これから, 추후, 앞으로, 이후]
    queue:
      en: [backlog, roadmap, punch list, worklist, shortlist, priorities, candidates, task queue,
        current queue, build order, implementation order, execution order, order of work, carry over,
        carryover, order of attack, fix order, suggested order, recommended order]
      other: [priorità, prioridade*, Prioritäten, priorités, hoja de ruta, feuille de route, бэклог,
        приоритет*, 任务队列, 任务清单, 路线图, ロードマップ, バックログ, 백로그, 로드맵, orden sugerido,
        ordem sugerida, Reihenfolge, 开发顺序, 实施顺序, 建议顺序, 작업 순서]
    wish:
      en: [enhancements, improvement ideas, possible improvements, potential improvements,
        suggested improvements, recommendations, suggestions, wishlist,
        nice to have, ideas, stretch goals, up for grabs]
      other: [suggeriment*, recomendaciones, sugerencia*, recomendações, sugestões, Empfehlungen,
        Vorschläge, recommandation*, рекомендаци*, 建议, 建議, 改善案, 제안, ideias, Ideen, idées,
        идеи, 改善候補, 改善点, やりたい, 개선할, 개선 사항, 可优化]
    resuming:
      en: [resume, resuming, continue, continuing, continuation, pick up, picking up, start here,
        picks up, picks this up, picking this, re entry, reentry, take over, taking over]
      other: [riprend*, retom*, continuar, reprendre, reprise, fortsetzen, weitermachen, продолж*,
        继续, 繼續, 接手, 再開, 재개, 이어받, 이어서]
    person:
      en: [human, owner, operator, user, you, manual, manually, client, stakeholder]
      other: [utente, usuario, manuales, manuais, Nutzer, utilisateur, пользовател*, 用户, 人工, 手动,
        ユーザー, 手動, 사용자, 수동]
    past:
      en: [was, were, encountered, solved, root cause]
      other: [era, foi, fue, war, был*, 遇到, 発生した]
    question:
      en: [question, ask, input, answer, uncertainties]
    risk:
      en: [risk]
      other: [rischi*, riesgo*, risco*, Risik*, risque*, риск*, 风险, リスク, 리스크]
    hazard:
      en: [waste your time, look wrong, looks wrong, look like bugs, misleading, counterintuitive,
        counter intuitive, surprising, caution, easy to miss, easy to break, will burn, got burned,
        stumbling, snags, tripwires, war stories, oddities, subtleties, get burned, careful, fragile,
        brittle, warning, common mistake, easy mistake, before touching, before you touch,
        before changing, aren't obvious, isn't obvious, not obvious, rediscover, re derive, relearn,
        re learn, foot gun, tricky, red flags, word of warning]
      other: [cuidado*, precauci*, Vorsicht, Tücken, осторожн*, 易踩, 踩雷, 雷区, 容易误解, 容易出错,
        誤解しやすい, つまず, 注意すべき, 헷갈, 주의할, ojo, occhio, errores comunes, erros comuns,
        Besonderheit*, особенност*, pułapk*, valkuil*, dikkat, 注意, 千万, 别踩, 踩的雷, はまった,
        주의]
    choice:
      en: [choice, call, scope, policy, rationale, alternative, trade off, tradeoff]
      other: [scelt*, criterio*, escolha*, выбор*, 选择, 口径, 判断, 事項, 방침, alternativ*,
        альтернатив*, 取舍, 대안]
    habit:
      en: [habit, practice, working style, working rhythm, way of working, troubleshooting, breadcrumb,
        quirk, noticed]
      other: [abitudin*, práctica*, prática*, Arbeitsweise, 习惯, 작업 스타일]
    rule:
      en: [rule, requirement, policy, protocol, prerequisite, instruction, configuration, variable,
        standard, guideline, preference, contract]
      other: [regol*, regla*, regra*, Regel*, règle*, правил*, 规则, 要求, ルール, 규칙,
        כללי]
    # With a `routine` word, and with no box ticked, its boxes are no next actions.
    checklist:
      en: [checklist, check list, sign off]
      other: [Checkliste, чеклист*, чек лист, 清单, 清單, チェックリスト, 체크리스트]
    routine:
      en: [test, testing, QA, verification, validation, checker, smoke, handoff, handover, resuming,
        setup, quick, safety, proof]
      other: [teste*, prueba*, verific*, vérific*, segurança, seguridad, rápid*, тест*, 测试, 測試,
        验证, 快速, 交接, テスト, 테스트, 검증, 인수인계]
    tried:
      en: [tried, attempt*, approach, approaches, experiment*, hypothes*]
      other: [tentativ*, intent*, probado, versuch*, Ansätze, probiert, essai, essayé, попытк*,
        пробовал*, подход*, 尝试, 嘗試, 试过, 方案, 試し, 試み, 시도, 접근, essais, prób*, 方法, 방법]
    failed:
      en: [fail*, rejected, abandoned, discarded, reverted, dropped, didn't, useless,
        went nowhere, flopped, wasted, got wrong, blew up, backfired, not worth]
      other: [fallit*, fallid*, descartad*, falh*, gescheitert*, verworfen*, échoué*, неудач*,
        отверг*, 失败, 失敗, 无效, 没用, 放弃, 废弃, ダメ, 却下, 실패, 폐기, no sirvi*, scartat*,
        rejet*, abandonn*, 否决, 不採用, ボツ, 버린, 안 되는]
    not:
      en: [not, haven't, hasn't, isn't, yet to, aren't, wasn't, weren't, never]
      other: [non, não, aún no, todavía no, sin, sem, nicht, pas, не, chưa, belum, 没, 沒, 未, まだ,
        ない, 않은, 못한, 안 된, 안 한, 아직, nie, niet, ещё не, que no]
    done:
      en: [done, fixed, resolved, solved, complete, completed, finished, implemented, built, tested,
        verified, validated, shipped, landed, applied, pushed, deployed, addressed, closed, started,
        wired, written, merged, covered, migrated, ported, there yet]
      other: [fatt*, risolt*, completat*, hech*, resuelt*, implementad*, terminad*, probad*,
        verificad*, feit*, resolvid*, concluíd*, escrit*, erledigt*, behoben*, umgesetzt*, getestet,
        gebaut, fait, résolu*, terminé*, сделан*, исправлен*, реализован*, проверен*, закрыт*, xong,
        selesai, 已修, 已做, 已处理, 已验证, 已执行, 已关闭, 完成, 做完, 没做, 没修, 未修, 解决, 解決, 实现, 實現, 未执行, 未验证, 没验证,
        完了, 済, 終わって, 直って, できて, 완료, 해결, 고친, 끝낸, 구현된, 実装, 実施, 着手, 实作,
        처리, 구현]
    open:
      en: [open, remaining, pending, outstanding, unfixed, unfinished, untested, unverified,
        leftover, still, left, missing, to fix, to debug, to verify, to investigate, to address,
        must fix, to resolve, unsolved, unaddressed, partially, not yet,
        owed, stubbed, half done, incomplete, unmerged, unwired, unimplemented, to add, to build,
        to implement, to finish, to complete, to write, to try, to make, to submit, to rotate,
        to remove, to clean, to update, to achieve, to ship, to land, to wire, to tackle, to improve,
        to explore, to revisit, to be]
      other: [apert*, rimanent*, abiert*, pendient*, restant*, abert*, pendent*, offen*,
        ausstehend*, verbleibend*, ouvert*, открыт*, оставш*, остал*, незакрыт*, нерешённ*, chưa,
        待, 遗留, 遺留, 剩, 残, 还没, 還沒, 尚未, 仍, 还要, 要修正, 남은, 남아, 잔여, 미해결, 미완, 미결, dở dang, còn lại,
        por arreglar, por implementar, por corregir, por resolver, por completar, sin resolver, falta,
        faltan, queda, quedan, ainda, a implementar, a corrigir, rimane, manca*, da completare,
        da implementare, da sistemare, à implémenter, à corriger, à terminer, à finir, manque*, noch,
        ansteht, anstehend*, незаверш*, недодел*, доделать, хвосты, pozostał*, openstaand*, kalan,
        tersisa, פתוח, פתוחים, 未完, 未処理, 未対応, 미처리, 아직]
    coming:
      en: [next, tomorrow, first, immediate, upcoming, future, recommended, suggested, before, pre]
      other: [prossim*, próxim*, siguiente*, nächste*, prochain*, следующ*, дальнейш*, первым,
        ближайш*, rekomendasi, 接手后, 接手後, 下个, 下次, 优先, 優先, 第一个, 第一個, 明天, 次に,
        次回, 今後, 다음, 즉시, 바로, 이어서]
    needed:
      en: [need, needed, required, awaiting, must, should, urgent, high priority, medium priority]
      other: [necesari*, necessári*, nötig*, нужн*, надо, требует*, должен, 需要, 必要, 필요, 해야,
        precisa*, hay que, braucht, muss, 必须, 还需, 待解决, 要対応, requise*, requerid*]
    work:
      en: [work, task, step, action, item, todo, job, queue, move, priorities, cleanup, thing, focus,
        milestone, implementation, investigation]
      other: [lavor*, attività, tarea*, trabajo*, paso*, tarefa*, trabalho*, passo*, iten*, Aufgabe*,
        Arbeit*, Schritt*, Punkt*, tâche*, travail, задач*, шаг*, действи*, фокус, работ*, kerja, việc, 工作, 任务,
        任務, 事情, 的事, 事项, 需求, 动作, 動作, 作業, タスク, こと, 작업, 과제, cosas, coisas, kroki,
        stappen, adım*, кроки, steg, kroky, הצעדים, עבודה, الخطوات, 部分, 做的, 做什么, 依頼, 항목,
        한 것, 는 것]
    course:
      en: [plan, candidate, approach, path, option, quick wins, checklist, steps]
      other: [piano, plano, passi, pasos, passos, étapes, Schritte, шаги, план*, 计划, 計劃, 方向, 予定, 계획, 가이드, 체크리스트,
        规划]
    fault:
      en: [issue, bug, problem, defect, gap, debt, failure, rough edges, broken, regression]
      other: [problem*, deuda, dívida, dette, debito, 技术债, errore*, Fehler, Baustelle*, проблем*, баг*, ошибк*, 问题, 問題, 缺陷, 課題,
        不具合, バグ, 문제, 버그, 이슈]
    fixing:
      en: [fix, fixes, fixed next, fixing, cleanup, verification, test, testing, attention, follow]
      other: [corregir, arreglar, corrigir, beheben, исправить, доделать, проверить, 修复, 修改,
        处理, 處理, 执行, 验证, 修正, 対応, 수정, 优化, 完善, 보완]
    agreed:
      en: [agreed, settled, locked, chosen, approved, confirmed by, signed off]
      other: [concordat*, acordad*, definid*, vereinbart*, festgelegt*, согласован*, принят*, 锁定,
        已确认, 敲定, 確定, 合意, 확정, 共识, 已确定, 합의]
    design:
      en: [architecture, architectural, design, approach, direction]
      other: [architettur*, arquitectur*, arquitetur*, Architektur*, архитектур*, 架构, 架構, 设计,
        方案, アーキテクチャ, 設計, 方針, 아키텍처, 설계]
    weighty:
      en: [important, critical, key, essential, crucial, subtle, hidden, useful, established]
      other: [important*, crític*, clave, chiave, wichtig*, kritisch*, важн*, критичн*, penting, 重要,
        关键, 關鍵, 必读, 必ず, 確立, 중요, 반드시]
    knowledge:
      en: [note, context, fact, knowledge, pattern, principle, reminder, guidance, truth, detail,
        observation, finding, FYI]
      other: [nota, notas, contest*, contexto*, padr*, patron*, Hinweis*, Notiz*, Kontext, Prinzip*,
        Wissen, заметк*, контекст*, замечан*, факт*, catatan, 备注, 備註, 说明, 上下文, 约定, 約定,
        事实, 真相, 原则, 细节, メモ, 規約, パターン, 補足, 메모, 참고 사항, 맥락, 원칙, 要点, 认知,
        备忘, 참고할, 사실]
    # It says that its text is worth knowing.
    lore:
      en: [wish i'd known, wish i had known, rules of thumb, worth carrying, notes to self, lesson]
      other: [que saber, precisa saber, à connaître, pas oublier, wissen sollte, tenere a mente,
        помнить, wnioski, 需要知道, 必须知道, 知っておく, 알아두, 기억해, 꼭 기억]
    attempted:
      en: [attempted, approaches tried, already tried, i tried, we tried, things tried, been tried,
        attempts so far, previous attempts, prior attempts, try again]
      other: [se intentó, se probó, tentado, tentamos, essayé, versucht, ausprobiert, provato,
        пробовал*, опробован*, 试过, 已尝试, 試した, 시도한, 시도해 본]
    effect:
      en: [work, worked, help, helped]
      other: [funcion*, funzion*, marche, funktioniert, работает, 有效, 效果]
    chose:
      en: [decided, we picked, i picked, we agreed, settled on, relitigate, deliberate choice,
        deliberate trade offs, why this approach, why this design, we chose, i chose, was chosen]
      other: [se eligió, se decidió, elegimos, decidimos, decidido, escolhemos, décidé, choisi,
        entschieden, deciso, выбрали, решили, 定案, 拍板, 达成的共识, 为什么这样, 为什么选, 决定,
        決めた, 採用理由, 선택한, 합의한]
    reason:
      en: [why, rationale, reasoning]
      other: [por qué, perché, pourquoi, warum, почему, 为什么, 理由, なぜ, 이유]
    feature:
      en: [feature, improvement, functionality]
      other: [mejora*, melhoria*, funcionalidad*, migliorament*, améliorat*, Verbesserung*, улучшен*,
        доработк*, 功能, 改进, 扩展, 機能, 改善, 기능, 개선]
    contrast:
      en: [but]
      other: [pero, mas, aber, mais, но, 但]
    # Its orders are for whoever does the thing, at any time.
    procedure:
      en: [run, running, install*, deploy, deploying, deployment, rollback, workflow, flow, guide,
        usage, adding, creating, procedure, process, playbook, pattern, configur*, development,
        reproduce, when, every, each, goal, objective, mission]
      other: [despliegue, instal*, flujo, fluxo, Ablauf, установк*, запуск*, 部署, 安装, 启动, 流程,
        步骤, 目标, 手順, 배포, 설치, 실행, 목표]
    numbered:
      en: [step, phase, option, part, section]
      other: [paso, passo, fase, étape, Schritt, шаг, 阶段, 단계]
    versus:
      en: [instead of, rather than, over, vs, and not]
      other: [en vez de, em vez de, invece di, plutôt que, statt, вместо, 而不是, ではなく, 대신]
    describing:
      en: [file, doc, document, documentation, command, overview, diagram, structure, status, result,
        summary, metric, link, reading, read, commit, changelog, example, template, window, how,
        prompt, paste, format, estimate, estimated, log, history, criteria, skill, release notes,
        released, if]
      other: [archivo*, arquivo*, Datei*, prompt*, файл*, 文件, 文档, 命令, 概览, 结构, 结果, ファイル,
        コマンド, 概要, 파일, 문서, 명령, 개요, 구조]
    # After numbered steps, a short sub-heading with one of these is about them.
    remark:
      en: [note, remark, order, summary, why, rationale, estimate, timeline,
        expected, acceptance, goal]
      other: [nota, notas, orden, ordem, Hinweis*, Reihenfolge, примечан*, порядок, 备注, 说明, 顺序, 補足,
        メモ, 참고, 순서, warum, pourquoi, perché, por qué, почему, 为什么]
    # In the sentence above a list, these say that the list holds the records.
    list:
      en: [following, these, below, next, order, priority, priorities, option, step, item, remaining,
        remain, left, todo, backlog, things, decision, lesson, gotcha, learned, tried, two, three,
        four, five, several, few]
      other: [seguent*, siguiente*, seguinte*, folgend*, suivant*, следующ*, orden, ordem, ordine,
        Reihenfolge, 以下, 如下, 下面, 下列, 顺序, 优先, 几, 次の, 다음, 아래]

# A heading whose name ends in one of these, not in its plural, promises one record.
singles: [step, task, action, job, check, move, experiment, decision, passo, azione, paso, tarea,
  tarefa, étape, Schritt, Aufgabe, шаг, задача]

# Regular expressions for what an item of a type says, anywhere in its text. They bear out a weak
# heading when enough of its section has them.
signs:
  next_action:
    # It gives an order to change something, maybe after a title. `Run`, `read` and `open` begin any
    # procedure, and `Build:` or `Test files` only name a thing.
    - '(?:^[\W\d]*(?:P\d\W*)?|^[^.]{1,60}(?: [—–-]|:) )(?:add|fix|implement|create|update|remove|wire|finish|write|rebuild|deploy|commit|push|merge|decide|investigate|consider|replace|refactor|migrate|improve|extend|expand|move|delete|rotate|enable|integrate|polish|ship|land|publish|submit|make|apply|resolve|address|upgrade|clean|extract|split|define|draft|explore|evaluate|measure|optimize|rewrite|rename|verify|confirm|bump|validate|convert|introduce|reduce|revisit|retry|rerun|re-run|regenerate|restore|harden|finalize|prepare|ask|try|hook up|set up|figure out|look into|follow up)\s'
    - '^[\W\d]*(?:P\d\W*)?(?:build|port|complete|test|review|record|document|design|tag|cut|get|send|turn|switch|drop|handle|audit)\s(?:an?|the|all|each|and|or|it|that|out|up|on|with)\s'
    - '^[\W\d]*(?:arregl|corregi|corrigi|implement|agreg|añadi|adicion|cre|cri|prob|test|verific|vérifi|revis|valid|actualiz|atualiz|aggiorn|aggiung|defini|decidi|termin|complet|migr|elimin|ajout|corrig|integr|intégr|configur|mejor|melhor|conect|public|remov|finaliz|sistem|resolv|escribi|escrev|cré|supprim)(?:ar|er|r|are|ere|re)\s'
    - '^[\W\d]*(?:[а-я]+(?:ать|ить|еть|сти)\s|补充|实现|修复|添加|增加|继续|接入|优化|建立|完善|确认|实作|新增)'
    - '(?:implementieren|hinzufügen|ergänzen|beheben|prüfen|testen|ersetzen|klären|einbauen|entfernen|する|해야 함|할 것|하기|필요)[.。]?$'
    # Or it says that work is owed.
    - '\b(?:todo|needs? (?:to be|fixing|a fix|updating|investigation|work)|still (?:needs?|missing|open)|should be (?:fixed|added|removed|replaced|updated)|not (?:yet \w+ed|yet done|implemented|wired)|fix:|hay que|pendiente|pendente|falta|à corriger|da fare|нужно|надо)(?!\w)'
    - '待修|待实现|待补|需要修|尚未|还没|要修正|未対応|未実装|수정 필요|구현 필요|미구현'
  decision:  # it names a choice, or what was not chosen
    - '\b(?:chose|chosen|decided|opted|went with|settled on|agreed|picked|rather than|instead of|in favou?r of|deliberately|on purpose|by design)\b|^\S+(?: \S+){0,3} over \S+(?: \S+){0,2}(?: because|:| [—–])'
    - '\b(?:se eligió|se decidió|elegimos|decidimos|optamos|escolhemos|en vez de|en lugar de|em vez de|invece di|abbiamo scelto|plutôt que|au lieu de|choisi|statt|entschieden|выбран\w*|выбрали|решили|вместо)\b'
    - '而不是|而非|决定|选择了|选用|ではなく|採用|ことにした|대신|하기로|채택'
  failure:  # it tells of an attempt that came to nothing
    - "\\b(?:tried|attempted|didn.t (?:work|help)|did not (?:work|help)|no effect|made (?:it|things) worse|reverted|abandoned|dead end|gave up|rolled back)\\b"
    - '\b(?:se intentó|intentamos|probamos|no funcionó|tentamos|não funcionou|provato|non ha funzionato|essayé|versucht|пробовал\w*|не помогло|не сработал\w*)\b'
    - '试过|尝试了|无效|行不通|試した|効果なし|ダメだった|시도했|효과 없'
  durable_fact:  # it warns or instructs
    - "\\b(?:never|always|must|do not|don.t|doesn.t|does not|cannot|can.t|won.t|avoid|beware|careful|otherwise|silently|breaks|fails|instead of|only works|requires|because)\\b"
    - '\b(?:mai|nunca|siempre|sempre|não|nie|niemals|immer|muss|müssen|nicht|jamais|toujours|никогда|всегда|нельзя|иначе)\b'
    - '不要|不能|必须|禁止|否则|务必|必ず|しない|できない|반드시|절대|금지|안 됨|말 것|해야'

# Names for finished work, which gives no records. They also count in an aside: `Step 1 (done)`.
closed:
  en: [completed, complete, done, finished, accomplished, resolved, shipped, already done,
    all done, superseded, obsolete, outdated, cancelled, canceled]
  it: [completato, fatto]
  es: [completado, hecho]
  pt: [concluído, feito, o que foi feito]
  fr: [terminé, fait]
  de: [erledigt, abgeschlossen]
  zh: [已完成, 已解决]
  ja: [完了, 完了済み, 解決済み]
  ko: [완료, 완료된 작업, 해결됨]
  ru: [сделано, что сделано, готово, выполнено]

# Work that was put off is no next action, wherever the heading says so.
postponed:
  en: [deferred, out of scope, not in scope, non goals, postponed, parked, parking lot, won't do,
    won't fix, someday, icebox, intentionally, deliberately, skipped for, not needed now]
  it: [rimandato, rimandati, rinviato, rinviati, fuori scope, fuori ambito]
  es: [aplazado, pospuesto, diferido, fuera de alcance]
  pt: [adiado, fora de escopo, fora do escopo]
  fr: [reportés, différé, hors périmètre, hors scope]
  de: [zurückgestellt, verschoben, vertagt, nicht im Umfang]
  zh: [推迟, 延后, 延後, 暂缓, 暂不, 范围外, 不在范围, 搁置]
  ja: [先送り, 見送り, 後回し, スコープ外, 対象外, 保留]
  ko: [보류, 연기, 범위 밖, 범위 외]
  ru: [отложено, за рамками, намеренно, осознанно]

# Under these headings an unticked box is a next action, and nothing else is a record.
progress:
  keywords:
    en: [progress, task status, task list, current state, current status, work status]
    it: [in corso, avanzamento, progressi, stato attuale]
    es: [progreso, en curso, estado actual]
    pt: [progresso, andamento, estado atual]
    fr: [avancement, progression, en cours, état actuel]
    de: [Fortschritt, in Arbeit, aktueller Stand]
    zh: [进度, 進度, 进展, 进行中, 当前状态]
    ja: [進捗, 進行中, 作業中, 現在の状態, 現状]
    ko: [진행, 현재 상태]
    ru: [текущий статус, текущее состояние, в работе]
  names:
    en: [status, state, tasks, checklist, plan, WIP, in flight]
    it: [stato, attività]
    es: [estado, tareas]
    pt: [tarefas]
    fr: [état, statut, tâches]
    de: [Stand, Aufgaben]
    zh: [状态, 任务]
    ja: [状態, タスク]
    ko: [상태, 작업]

# Sections whose `Key: value` lines describe the handoff, as those under its title do.
header_sections:
  keywords:
    en: [metadata, handoff chain, session info, session information, session details, git context,
      git state, git status, repository state, repo state, previous handoff]
    it: [metadati]
    es: [metadatos]
    pt: [metadados]
    fr: [métadonnées]
    de: [Metadaten]
    zh: [元数据, 元信息, 基本信息, 会话信息]
    ja: [メタデータ, メタ情報, 基本情報, セッション情報]
    ko: [메타데이터, 메타 정보, 기본 정보, 세션 정보]
  names:
    en: [meta, header, identity, git, chain, lineage, snapshot]

# What a section is for, where its heading names no record type. A sub-section has its parent's role
# unless its own heading names another; under an `undivided` role it always has. `none` is a veto.
roles:
  state:
    keywords:
      en: [current state, current status, current situation, current progress, where we are,
        where things stand, where we left off, where it stands, state of play, state of the,
        "* status", "* state", overall progress, at a glance, what works, what is working,
        whats working]
      it: [stato attuale, situazione attuale, dove siamo, "stato *"]
      es: [estado actual, situación actual, dónde estamos, "estado *"]
      pt: [estado atual, situação atual, onde estamos, onde paramos]
      fr: [état actuel, état des lieux, situation actuelle, où on en est]
      de: [aktueller Stand, aktueller Zustand, aktueller Status, letzter Stand, "* Zustand"]
      zh: [当前状态, 目前状态, 项目状态, 當前狀態, 目前狀態, 现状, 現狀, 当前进度, "*状态", "*狀態"]
      ja: [現在の状態, 現在の状況, 現状, 現在地, 進捗]
      ko: [현재 상태, 현재 위치, 현황, 진행 상황, "* 상태"]
      ru: [текущий статус, текущее состояние]
    names:
      en: [state, status, summary, session summary, executive summary, "TL;DR", progress, situation,
        snapshot, in progress, work in progress, task status, narrative summary]
      it: [stato, riepilogo, sommario]
      es: [estado, resumen]
      pt: [situação, resumo]
      fr: [état, statut, résumé de session]
      de: [Stand, Zusammenfassung]
      zh: [状态, 进度, 摘要, 工作摘要, 总结]
      ja: [状態, 状況, サマリー]
      ko: [상태, 요약]
      ru: [статус, состояние]
  verification:
    undivided: true
    keywords:
      en: [verification, how to verify, how to test, how to run, how to check, test results,
        test status, testing status, test commands, testing commands, test plan, test summary,
        testing checklist, validation commands, validation results, validation completed,
        validation performed, tests run, commands run, running tests, run the tests, smoke test,
        sanity check, manual testing, quality gates, commands to verify, validation evidence,
        validation snapshot, test counts]
      it: [come verificare, come testare, verifiche]
      es: [verificación, cómo probar, cómo verificar, verificado]
      pt: [verificação, como testar, como verificar]
      fr: [vérification, comment tester]
      de: [Verifikation, Verifizierung, Testergebnisse]
      zh: [验证, 驗證, 验收, 驗收, 测试结果, 测试命令, 测试说明, 如何测试]
      ja: [検証, 動作確認, テスト結果, テスト方法]
      ko: [검증, 테스트 결과, 테스트 현황, 테스트 방법]
      ru: [как проверить, результаты тестов]
    names:
      en: [tests, testing, validation, verify, verified, checks, unit tests, integration tests,
        test coverage, testing strategy, testing notes, QA]
      it: [verifica, collaudo]
      es: [pruebas, validación]
      pt: [testes, validação]
      de: [Prüfung]
      zh: [测试, 測試]
      ja: [テスト]
      ko: [테스트]
      ru: [проверка, тесты]
  changed_files:
    undivided: true
    keywords:
      en: [files * modified, files * changed, files * touched, files * created, files * added,
        files * edited, files * updated, files * deleted, files * removed, modified files,
        changed files, touched files, created files, edited files, updated files, deleted files,
        new files, file changes, uncommitted files]
      it: [file modificati, file creati, file toccati]
      es: [archivos modificados, archivos creados, archivos cambiados]
      pt: [arquivos modificados, arquivos criados, arquivos alterados]
      fr: [fichiers modifiés, fichiers créés]
      de: [geänderte Dateien, neue Dateien]
      zh: [修改的文件, 修改文件, 改动文件, 变更文件, 新增文件, 文件变更, 文件改动, 修改的檔案]
      ja: [変更ファイル, 変更したファイル, 新規ファイル]
      ko: [수정된 파일, 변경된 파일, 변경 파일, 수정 파일, 신규 파일]
      ru: [изменённые файлы, новые файлы]
    names:
      en: [recent changes, changes made, code changes, uncommitted changes, file inventory]
  none:
    keywords:
      en: [state machine, state management, "* empty state", "* loading state", "* error state",
        "* target state", "* end state", "* desired state", "* http status", formal verification,
        email verification]
      zh: [状态管理, 状态机, 验证码]
      ko: [상태 관리]

# Words that narrow a heading without changing what it names.
qualifiers:
  en: [key, important, critical, main, major, immediate, exact, executable, concrete, recommended,
    suggested, proposed, possible, potential, likely, known, active, current, new, other, additional,
    technical, design, architecture, architectural, implementation, made, taken, locked, final, the,
    a, an, our, my, for, from, in, of, this, that, session, so far, today, if any, agent, ordered,
    order, prioritized, prioritised, by priority, in priority order, very, single, safe, best,
    logical, what, things, we, i, was, and, were, operational, items, list, summary, work, user, project]
  it: [cosa, chiave, importanti, importante, principali, immediati, prese, i, le, la, di, questa, sessione]
  es: [qué, clave, importantes, principales, inmediatos, tomadas, los, las, lo, de, esta, sesión]
  pt: [principais, imediatos, os, o, da, desta, sessão]
  fr: [ce qui, clés, importants, immédiates, prises, les, cette]
  de: [hat, wichtige, wichtigste, getroffene, die, dieser, Sitzung]
  zh: [关键, 關鍵, 重要, 主要, 本次, 本轮, 当前, 建议, 已知, 核心, 事项, 的, 技术, 设计]
  ja: [重要な, 主な, 今回の, 事項, 一覧]
  ko: [주요, 핵심, 중요, 이번 세션, 사항, 목록]

# Sub-headings that sort a section's records, and so are not records themselves.
groups:
  en: [immediate, immediately, now, soon, later, then, after, afterwards, short, medium, mid, long,
    longer, near, term, high, higher, highest, top, low, lower, priority, urgent, critical, optional,
    required, must, should, could, nice to have, do, have, future, backlog, stretch, next, first,
    week, P0, P1, P2, P3, tier, phase, other, misc, general, blocking, non blocking, quick wins,
    recommended, important, ongoing]
  it: [immediato, immediati, subito, breve, medio, lungo, termine, priorità, alta, media, bassa,
    opzionale, dopo]
  es: [inmediato, corto, mediano, largo, plazo, prioridad, baja, opcional, después]
  pt: [imediato, curto, longo, prazo, prioridade, baixa, depois]
  fr: [immédiat, court, moyen, terme, priorité, haute, moyenne, basse, optionnel, plus tard]
  de: [sofort, kurzfristig, mittelfristig, langfristig, Priorität, hohe, mittlere, niedrige, später]
  zh: [立即, 短期, 中期, 长期, 長期, 优先级, 优先, 高, 中, 低, 可选, 紧急]
  ja: [すぐ, 優先度, 優先, 最優先, 任意, 緊急]
  ko: [즉시, 단기, 중기, 장기, 우선순위, 높음, 중간, 낮음, 선택, 긴급]

# `**Decision:** …` makes a decision of an item or paragraph in any section.
decision_labels: [Decision, Decided, Key decision, Design decision, Decisione, Decisão, Entscheidung,
  决定, 决策, 決定, 決策, 결정]

# `**Next step:** …` is a next action where no heading of the file names any.
action_labels: [Next, Next step, Next steps, Next action, Next actions, Next task, Next up, Up next,
  Recommended next step, Recommended first action, Prossimo passo, Prossimi passi, Próximo paso,
  Próximos pasos, Siguiente paso, Próximo passo, Próximos passos, Prochaine étape, Prochaine action,
  Nächster Schritt, Nächste Schritte, 下一步, 次のステップ, 次にやること, 다음 단계, 다음 할 일,
  Exact next step, Immediate next step, Next session, Next time, TODO, Siguiente, Pendiente, Próximo,
  Следующий шаг, 待办, 次回, 다음, 다음 작업]

# `**Why:** …` goes on with the paragraph above it, or with an item that has an opening label.
opening_labels: [Tried, Attempt, Attempted, Approach, Problem, Issue, Error, What, Tentativo, Problema,
  Intento, Tentativa, Problème, Versuch, 问题, 尝试, 問題, 문제, 시도]
detail_labels: [Why, Rationale, Reason, Reasons, Reasoning, Because, Context, Choice, Chosen,
  Alternative, Alternatives, Alternatives considered, Alternatives rejected, Options considered,
  Trade-off, Trade-offs, Impact, Consequence, Consequences, Implication, Implications, Result,
  Outcome, What was tried, Tried, Attempted, What happened, Lesson, Why it failed, Why failed, Failed because, Root cause, Cause, Fix, Solution, Workaround,
  Resolution, Symptom, Evidence, Effort, Acceptance criteria, Acceptance,
  Perché, Motivo, Motivazione, Contesto, Risultato, Soluzione, Causa,
  Por qué, Razón, Contexto, Resultado, Solución, Alternativas, Razão, Justificativa, Solução,
  Pourquoi, Raison, Contexte, Résultat, Warum, Grund, Begründung, Kontext, Ergebnis, Lösung, Ursache,
  原因, 理由, 背景, 结果, 影响, 解决, 根因, 結果, 影響, 対策, 이유, 근거, 배경, 결과, 원인, 해결, 대안, Acceptance criterion,
  Done when, Expected, Expected result, Expected outcome]

# Regular expressions for the start of a text that only says that there is nothing to say.
placeholders:
  - '(?:none|nothing|n/a|nil|tbd|not applicable|nessun[oa]|niente|nulla|ningun[oa]|nada|nenhuma?|aucune?|rien|néant|keine[rs]?|nichts)(?: (?:yet|so far|currently|now|at|in|for|from|during|this|the|present|time|moment|session|step|phase|right|new|known|major|significant|notable|else|identified|encountered|recorded|noted|expected|needed|required|open|outstanding|pending|blocking|failed|left|remaining|outright|worth (?:noting|recording|mentioning)|is|was|to (?:report|note|do)|per|ora|al|momento|questa|sessione|por|ahora|en|esta|sesión|nesta|sessão|pour|cette|l.instant|bisher|dieser|sitzung)){0,6}[*_)\]]*(?:\s*$|\s*[.;,:!(—–\n]|\s+-)'
  - '(?:there (?:are|were|is|was) )?no (?:(?:[\w-]+) ){0,2}(?:blockers?|(?:open )?questions|failures|dead[ -]ends|(?:failed )?approaches|attempts|decisions|next steps|action items|gotchas|constraints|issues|tasks|items|todos|(?:pending|remaining|outstanding|open|further|other) work)(?: (?:\w+ed|so|yet|at|in|for|from|this|right|currently|remain|were|made|known)\b[^.:;\n—–]{0,40})?[*_)\]]*(?:\s*$|\s*[.;(—–]|\s+-)'
  - '(?:nessun[ao]?|ningún|ninguna|sin|no hay|nenhuma?|sem|aucune?|pas de|keine) (?:blocc|bloque|bloca|block|decisi|décisi|decisã|entscheid|domand|pregunt|pergunt|question|offene|fall|falh|échec|pendi|pendê)\w*(?: \w+){0,4}[*_)\].]*$'
  - '(?:(?:目前|当前|本次|本轮)?(?:暂无|暫無|无|無|没有)(?:阻塞|待办|失败)?项?|(?:現時点では|今回は|特に)?(?:なし|無し|ありません)|該当なし|(?:이번 세션\S* )?(?:(?:실패|미해결|해당|현재|특이|결정|블로커|접근|시도)\S* ){0,2}(?:없음|없습니다|없다))[*_]*(?:\s*$|\s*[。.()（）—–-])'
  - 'no (?:\w+ ){0,2}work (?:remains|remaining|left)\b[^.]{0,40}\.?$'
  - '(?:all (?:\w+ ){0,3}(?:complete|completed|done)|everything (?:is done|worked))[.!]?(?:\s*$| no )'
  - '(?:\w+ ){1,3}(?:complete|completed|done|finished)(?: \w+)?[.!] no (?:\w+ ){0,2}(?:work|tasks|items|steps)(?: \w+)?\.?(?:\n|$)'
  - '\((?:to be )?(?:filled|fill in|empty)\b[^()]*\)[*_]*$'
  - '(?<!\S)\[[^\[\]]*\](?: \| \[[^\[\]]*\])*$'
  - '(?<!\S)\{[^{}":]*\}$'
  - '(?<=[*_(])(?<!\*\*)(?:no|nenhuma?|ninguna?|aucune?|keine) [^*_()\n]{1,80}[*_)]{1,2}\.?$'
  - '\[[^\]\n]{1,80}\]: \S+$'
  - '(?:пока )?(?:нет|ничего)[*_).]*$'

# Regular expressions for the start of a next action, or of a table cell, that is already done.
finished:
  - '(?<![~\w])~~[^~]'
  - '[✅☑✔✓]'
  - '(?:done|completed?|fatto|hecho|feito|erledigt|готово|сделано|已完成|完了|완료)[*_\])]*\s*(?:$|[:—–])'
  - '(?<=[(\[])(?:done|completed?)[)\]]'

# For the start of a heading or a caption whose list holds no steps: what was shipped, or not tested.
reports:
  - '(?:already |recently |just |what (?:was |we |got )?)?(?:shipped|landed|merged|delivered|released|completed|done|finished)(?: (?:this|last|in|on|today|yesterday|so far|since|work)\b|\s*(?:$|[(—–]|:\s*$))(?!.*\b(?:next|remaining|left|open)\b)'
  - '(?!.*(?:\b(?:not|be|get|once|when|until|after|before|if|of|yet|half|partly|partially|next)\b|n.t\b))[^(]{1,50} (?:shipped|landed|merged|delivered|released|completed|done)(?: \d+ \w+)?\s*(?:\(.*\))?:?\s*$'
  - '(?:what (?:was|is|i did|we did|has) )?(?:not (?:yet |been )*(?:test|verif|check)(?:ed|ied|y)?\b|un(?:tested|verified)\b)'
  - '(?:nicht (?:getestet|verifiziert)|no probado|sin probar|não testado|non testé|не проверено|未测试|未验证|未検証|미검증)'

# For the start of a heading or a paragraph that was added to a finished note.
addendum:
  - '(?:addendum|addenda|postscript|erratum|nachtrag|追記|补记|更正)'
  - '(?:update|correction|edit|later|p\.?s\.?)(?:[*_]*\s*(?:$|[:：(,—–])| \d)'

metadata:
  project_id: {aliases: [Progetto, Project, Project name, Proyecto, Projeto, Projet, Projekt, 项目,
    專案, プロジェクト, 프로젝트]}
  # Where a handoff has several of a field's aliases, the one listed first wins.
  date: {type: date, aliases: [Data, Fecha, Datum, 日期, 日付, 日時, 날짜, 일시, Date/time, Date and time,
    Data/hora, Fecha y hora, Session date/time, Date of handoff, Handed off,
    Handoff date, Session date, Timestamp, Created, Created at, Created on, Date created, Generated,
    Generated at, Generated on, Written, Written at, Written on, Saved, Saved at, Prepared, Creato,
    Creado, Criado, Criado em, Gerado em, Créé, Créé le, Écrit le,
    Erstellt, 创建时间, 生成时间, 交接时间, 交接日期,
    作成日, 作成日時, 작성일, 작성 일시, 생성일, 작성, Time, When, As of, Stand, 时间, 時間, Updated,
    Updated at, Updated on, Last updated, Last update, Last modified, Paused at, Aggiornato,
    Ultimo aggiornamento, Actualizado, Última actualización, Atualizado, Atualizado em,
    Última atualização, Mis à jour, Dernière mise à jour, Aktualisiert, Zuletzt aktualisiert,
    更新时间, 更新日期, 最后更新, 最後更新, 更新, 更新日, 更新日時, 最終更新, 最終更新日, 최종 업데이트,
    마지막 업데이트, 업데이트, 최종 갱신, 갱신]}
  continues: {aliases: [Continua da, Continues from, Continued from, Continuing from,
    Continuation of, Builds on, Preceded by, Follows up on, Resumed from handoff,
    Follows on from, Picks up from, Previous handoff, Previous handoffs, Previous handover,
    Prior handoff, Prev handoff, Parent handoff,
    Last handoff, Predecessor, Resumed from, Resumes, Continues, Follows, Previous, Prev, Parent,
    Prior, Sesión anterior, Sessão anterior, 上一次交接, 前回のハンドオフ,
    Previous session, Prior session, Handoff precedente, Precedente, Continúa de, Continúa desde,
    Continuação de, Handoff anterior, Anterior, Suite de, Fait suite à, Précédent, Fortsetzung von,
    Vorgänger, Vorherige Übergabe, 上一份交接, 上一份, 上一个交接, 上次交接, 接续, 承接, 前回の引き継ぎ, 前回,
    이전 핸드오프, 이전 인수인계, 이전 문서, 이전]}
  agent_session: {aliases: [Session ID, Agent session ID, Sessione, Session, Sesión, Sessão, Sitzung,
    会话, 会话 ID, セッション, セッション ID, 세션, 세션 ID]}
  parent_session: {aliases: [Parent session ID, Sessione padre, Sessione madre, Sesión padre,
    Sessão pai, Session parente, Elternsitzung, 父会话, 親セッション, 부모 세션]}
  client: {aliases: [Cliente, Customer, Kunde, 客户, 顧客, 고객]}
  work_context: {list: true, aliases: [Work contexts, Contesto di lavoro, Contesti di lavoro,
    Contexto de trabajo, Contexto de trabalho, Contexte de travail, Arbeitskontext]}
  track: {aliases: [Filone, Workstream]}
  plan_entry: {aliases: [Voce di piano, Voce del piano]}
  change: {aliases: [Change ID]}
  deadline: {type: date, aliases: [Due, Due date, Scadenza, Fecha límite, Prazo, Échéance, Frist,
    截止日期, 期限, 마감일]}
  operator_person: {}
  operator_provider: {}
  operator_models: {list: true, aliases: [Operator model]}

# What helps to find the newest handoff, and the newest part of one.
order:
  # In a file without a date or number in its name, these aliases of `date` win if they are later.
  updated_keys: [Updated, Updated at, Updated on, Last updated, Last update, Last modified, Paused at,
    Aggiornato, Ultimo aggiornamento, Actualizado, Última actualización, Atualizado, Atualizado em,
    Última atualização, Mis à jour, Dernière mise à jour, Aktualisiert, Zuletzt aktualisiert,
    更新时间, 更新日期, 最后更新, 最後更新, 更新, 更新日, 更新日時, 最終更新, 最終更新日, 최종 업데이트,
    마지막 업데이트, 업데이트, 최종 갱신, 갱신]
  branch_keys: [Branch, Git branch, Current branch, Working branch, Ramo, Rama, Branche, 分支,
    ブランチ, 브랜치]
  archived_statuses: [archived, superseded, obsolete]
  # In the heading of a part of a file.
  session_words: [session, sessions, handoff, handoffs, handover, update, checkpoint, sessione,
    aggiornamento, sesión, sessão, Sitzung, Übergabe, 会话, 交接, セッション, 引き継ぎ, 세션]
  # `Day 2`, `2nd round` and `第二天` count sessions. A `Phase 2` may run beside the first.
  counted_words: [day, night, week, sprint, round, iteration, entry, shift, giorno, settimana, día,
    semana, jour, semaine, Tag, Woche, день, неделя, 天, 周, 週, 轮, 輪, 次, 日目, 回目, 일차, 주차, 회차]
  ordinals: [first one 一, second two 二, third three 三, fourth four 四, fifth five 五, sixth six 六,
    seventh seven 七, eighth eight 八, ninth nine 九, tenth ten 十]
  # These open a session's heading, but do not show which is the later.
  moment_words: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday, Mon, Tue, Wed, Thu,
    Fri, morning, afternoon, evening, tonight, today, yesterday, this week, last week, lunedì,
    martedì, mercoledì, giovedì, venerdì, lunes, martes, miércoles, jueves, viernes, lundi, mardi,
    mercredi, jeudi, vendredi, Montag, Dienstag, Mittwoch, Donnerstag, Freitag, 周一, 周二, 周三, 周四,
    周五, 上午, 下午, 晚上, 今天, 昨天, 午前, 午後, 오전, 오후]
  earlier_words: [previous, prior, earlier, older, old, past, archive, archived, superseded,
    precedente, anterior, précédente, vorherige, 上次, 前回, 이전]
  current_words: [current, latest, newest, 最新, 当前]
  deadline_words: [by, due, before, until, deadline, target, planned for, scheduled for, entro]

# `Operatore: a person + a model` gives `operator_person` and `operator_models`.
operator_keys: [Operatore, Operator, Operador, Opérateur]

# In a header line these say that there is no value, as a dash does.
nulls: [none, "null", nil, n/a, unknown, tbd, not applicable, nessuno, nessuna, ninguno, ninguna,
  nenhum, nenhuma, aucun, aucune, keine, keiner, 无, 無, 暂无, なし, 없음]

months:
  - [january, jan, gennaio, gen, enero, ene, janeiro, janvier, janv, Januar]
  - [february, feb, febbraio, febrero, fevereiro, fev, février, févr, Februar]
  - [march, mar, marzo, março, mars, März]
  - [april, apr, aprile, abril, abr, avril, avr]
  - [may, maggio, mag, mayo, maio, mai]
  - [june, jun, giugno, giu, junio, junho, juin, Juni]
  - [july, jul, luglio, lug, julio, julho, juillet, juil, Juli]
  - [august, aug, agosto, ago, août]
  - [september, sep, sept, settembre, set, septiembre, setembro, septembre]
  - [october, oct, ottobre, ott, octubre, outubro, out, octobre, Oktober, okt]
  - [november, nov, novembre, noviembre, novembro]
  - [december, dec, dicembre, dic, diciembre, dezembro, dez, décembre, Dezember]

# Abbreviations with rival meanings (CST, IST) are left out: such a time has no zone.
zones: {Z: Z, UTC: Z, GMT: Z, EST: "-05:00", EDT: "-04:00", CDT: "-05:00", MST: "-07:00",
  MDT: "-06:00", PST: "-08:00", PDT: "-07:00", BRT: "-03:00", BST: "+01:00", CET: "+01:00",
  CEST: "+02:00", MEZ: "+01:00", MESZ: "+02:00", EET: "+02:00", EEST: "+03:00", MSK: "+03:00",
  HKT: "+08:00", SGT: "+08:00", JST: "+09:00", KST: "+09:00", AEST: "+10:00", AEDT: "+11:00",
  NZST: "+12:00", NZDT: "+13:00"}

# Shell patterns for one name, in any letter case.
places:
  folders: [handoffs, handovers, handoff, handover, hand-offs, "[._]handoff", "[._]handoffs",
    "[._]handover", "[._]handovers", "session[-_]handoffs", "session[-_]handoff",
    "session[-_]handovers", "agent[-_]handoffs", "ai[-_]handoffs", ".session-handoffs",
    "handoff[-_]notes", "handoff[-_]archive", "handoffs[-_]archive", "archived[-_]handoffs"]
  # Their subfolders hold state, and only an archive among them holds handoffs.
  flat_folders: [.handoff, .handover]
  archive_folders: [archive, archives, archived, "[._]*archive", "[._]*archives", "[._]archived",
    "archive[-_][0-9]*", old, _old, done, completed, superseded]
  # One file that each session rewrites. Spelled out, because git is asked for them by name.
  rolling_files: [HANDOFF.md, HANDOVER.md, HAND-OFF.md, .handoff.md, SESSION_HANDOFF.md,
    SESSION-HANDOFF.md, SESSION_HANDOVER.md, SESSION-HANDOVER.md, AGENT_HANDOFF.md, AI_HANDOFF.md,
    .continue-here.md]
  other_files: ["README.*", "README[-_]*", "TEMPLATE*", "*[-_.]TEMPLATE.md", "_*", INDEX.md,
    "*[-_]INDEX.md", HISTORY.md, LOG.md, CHANGELOG.md, PROMPTS.md, PROMPT.md, WORKFLOW.md, CLAUDE.md,
    AGENTS.md, GEMINI.md, SKILL.md, LICENSE.md, CONTRIBUTING.md, CONVENTIONS.md, PROTOCOL.md,
    "HANDOFF[-_]PROTOCOL.md", "HANDOFF[-_]GUIDE.md", "HANDOFF[-_]FORMAT.md", "HANDOFF[-_]PROMPT.md",
    "HANDOFF[-_]HISTORY.md", "HANDOFF[-_]LOG.md", sandman_handoff.md, "*[-_]README.md",
    "HANDOFF[-_.]TEMPLATE*", "*[-_.]TMPL.md", "*.TPL.md", "EXAMPLE*", "SAMPLE*", "*[-_.]EXAMPLE.md",
    "*[-_.]SAMPLE.md", "*YYYY[-_]MM[-_]DD*", "*YYYYMMDD*", "HANDOFF[-_]NNN*", "HANDOFF[-_]XXX*", "*{{*"]
  # Regular expressions, like the next two. A numbered note whose subject ends like one of the
  # files above is a handoff: `2026-03-01-email-template.md`.
  subject_files: ['(?i)(?!_|readme|template|example|sample).*[1-9].*[-_ ](?!hand-?o)[^\W\d_]+[-_ ](template|index|readme|example|sample)\.md']
  # Anywhere in a name, these make it a copy.
  conflict_marks:
    - '\.sync-conflict-\d'  # Syncthing
    # Dropbox, Nextcloud, Seafile, Obsidian, pCloud and Google Drive, in the user's language
    - '(?i:[(\[][^()\[\]]*(conflicted|konflikt|conflicto|conflitto|conflito|en conflit|case conflict|sync conflict|sfconflict|conflict on |conflicterend|конфликт|冲突|衝突|競合|충돌))'
    - '(?i:[(\[]conflict( [\d -]+)?[)\]])'
    - '_conflict-\d{8}|_\d{4}_(Case)?Conflict(_\d+)?$|\.[Cc]onflict\d*$'  # ownCloud, Synology, rclone
    - '[._](BACKUP|BASE|LOCAL|REMOTE)[._]\d+$'  # git mergetool
    - '^(~\$|#|Copy of )|\.(bak|orig|backup|tmp|swp)$|~$|~\d{8}-\d{6}$'  # editors and backups
  # After the whole name of a neighbour, these make it a copy of that.
  copy_endings:
    - ' ([2-9]|1\d)| ?\(\d{1,2}\)'  # iCloud, Google Drive, browsers
    - '(?i:( -)?[ _-](copy|kopie|copia|copie|cópia|副本)( ?\(?\d+\)?)?| \((\w+ )?copy( \d+)?\))'  # file managers
    # OneDrive adds the computer's name.
    - '-((DESKTOP|LAPTOP|WIN|PC|SURFACE)-?[A-Z0-9]*\d[A-Z0-9]*|(DESKTOP|LAPTOP)-[A-Z0-9]{7,8}|\w+-(PC|LAPTOP|DESKTOP))(-\d+)?'
    - '-.*(MacBook|iMac|MBP|Mac[- ](mini|Studio|Pro)).*'
  # A handoff only where it has records and is no copy of another file.
  pointers: [LATEST.md, CURRENT.md, LAST.md, ACTIVE.md, "*[-_]LATEST.md", "LATEST[-_]*"]
  # Where those folders and files usually hang from a project's root.
  usual_parents: [docs, doc, .claude, .codex, .cursor, .agent, .agents, .ai, .planning, .ralph/agent,
    thoughts/shared, thoughts]
  # Searched as any folder is. Of other hidden folders, only the top is looked at.
  hidden_folders: [.claude, .codex, .cursor, .gemini, .agent, .agents, .ai, .planning, .ralph, .github,
    .context, .opencode, .kiro, .omc]
  # Installed code, caches and tools' own copies. Nothing in them is read.
  never_walked: [node_modules, venv, site-packages, __pycache__, worktrees, searchable, .git, .hg,
    .svn, ".venv*", .env, .tox, .nox, ".*cache", .history, ".trash*", .worktrees, ".graphmodel*",
    .stversions]
  # A note in these is not read. They are entered if they are a repository or a package.
  doubtful_folders: [vendor, third_party, target, dist, build, examples, example, fixtures, testdata,
    tests, test, skills, commands, prompts, "[._]example", "[._]examples", "*[-_]template",
    ".*backup*"]
  # Each folder in one of these is a package, whatever it is called: `packages/build`.
  package_parents: [packages, apps, services, libs, crates, modules, plugins]
  # A note in these is not read, even among packages.
  template_folders: [template, templates, "[._]template*", "handoff[-_]template*", "*{{*"]
  # In these, `handoff.md` tells an agent how to write one.
  definition_folders: [skills, commands, prompts, agents, rules, workflows, hooks, instructions]
  # Where git ignores one of these, the notes of projects in it are not ours.
  scratch_folders: [tmp, temp, "[._]tmp", "[._]temp", "tmp[-_]*", "*scratch*", sandbox, playground,
    cache, downloads, external, "upstream*", ref, refs, reference, references, deps, clones, backup,
    backups, out, build, dist]
  # Where git ignores one of these, or a handoff folder or its usual parent, the notes are ours.
  note_folders: [notes, "[._]notes", "*[-_]notes", private, "[._]private", local, "[._]local",
    sessions, .sessions, memory, .memory, plans, planning, tasks, specs, work, .work, journal,
    "[0-9][0-9][0-9][0-9]", "[0-9][0-9][0-9][0-9]-[0-9Q]*"]
  # The wildcards of a document set never lead into these, whether or not git ignores them.
  dependency_folders: [node_modules, bower_components, site-packages, __pycache__]
  # In a handoff folder these are topics like any other: `thoughts/shared/handoffs/build/`.
  topic_folders: [build, target, vendor, tests, test, skills, commands, prompts, "*[-_]template"]
  # Exact names that make a folder a package of code, even one that is called `handoff`.
  code_files: [package.json, pyproject.toml, Cargo.toml, go.mod, __init__.py, index.ts, mod.rs]
  # Inside a tool's hidden folder these hold its definitions: `.claude/agents/handoff.md`.
  tool_folders: [agents, rules, workflows, hooks, instructions, get-shit-done, plugins]
  # Exact names that mark a project's root, as `.git` does.
  project_files: [package.json, pyproject.toml, Cargo.toml, go.mod, pom.xml, Makefile, LICENSE, src,
    docs, thoughts, .claude, .planning, .ralph, .handoffs]
