"""Every node and edge of any model, as JSON. The files come first, and then the records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from graphmodel.answers.memory import Memory
from graphmodel.answers.subjects import KnownPaths
from graphmodel.compiler import ir, roles
from graphmodel.extraction.facts import Props
from graphmodel.page.contents import Json, Listed
from graphmodel.store import settle
from graphmodel.text.credentials import MASK

_DIGEST = re.compile("[0-9a-f]{64}")  # of a text, whose masked part could be guessed from it


@dataclass
class _PageNode:
    name: str  # empty where the script has it
    owner: str  # what tells it from others of its name, through later runs
    more: Json = field(default_factory=dict)


class PageNodes:
    def __init__(self, memory: Memory, held: Listed) -> None:
        self._memory, self._held, model = memory, held, memory.model
        own = {file: node for node, file in memory.store.keyed().items()}
        self._files = {own.get(handoff.id, handoff.id): handoff for handoff in held.handoffs}
        rows = memory.store.db.execute(  # a stub has its file's number, negated
            "SELECT n.id, f.id FROM node n JOIN file f ON f.number = abs(n.file) ORDER BY f.id"
        )
        projects = {handoff.id: handoff.project for handoff in held.handoffs}
        self._projects = {id: projects[file] for id, file in rows if file in projects}
        self._stored = settle.nodes(memory.store.db, self._projects)
        types = {frozenset(type.labels): type for type in model.nodes}
        self._types = {id: types.get(frozenset(it.labels[1:])) for id, it in self._stored.items()}
        self._found = {r.node.type for r in model.rules if isinstance(r, ir.PatternRule) and r.node}
        self._texts = {record.id: record.text for record in held.records}
        self._nodes = {id: _PageNode(self._title(id), h.id) for id, h in self._files.items()}
        self._nodes |= {r.id: _PageNode("", f"{r.handoff.id} {r.text}") for r in held.records}
        for id, handoff in self._files.items():
            self._texts[id] = "\n".join(section.text for section in held.sections[handoff])
            for number, section in enumerate(held.sections[handoff]):
                if section.id in self._stored and not section.carried_from:
                    more = {"section": [held.handoffs[handoff], number]}
                    name = "".join(section.headings[-1:]) or "Untitled"
                    self._nodes[section.id] = _PageNode(name, handoff.id, more)
        self._edges = settle.edges_from(memory.store.db, self._stored)
        self._add_others()
        self.places = {id: place for place, id in enumerate(self._nodes)}

    def parts(self) -> Json:
        self._join_paths()
        uses = Counter(label for type in self._memory.model.nodes for label in type.labels)
        props: dict[str, list[Props]] = defaultdict(list)
        rows, seen, model = [], Counter[str](), self._memory.model
        made = [made for rule in model.rules for made in ir.nodes_of(rule)]
        texts = {
            roles.property_storing(it, f"{of}.text") for it in made for of in ("record", "section")
        }
        for id, node in self._nodes.items():
            label = min(self._stored[id].labels[1:], key=lambda label: (uses[label], label))
            name = f"{label} {node.owner} {node.name if id not in self._files else ''}"
            key = sha256(f"{seen[name]} {name}".encode(errors="replace")).hexdigest()[:12]
            seen[name] += 1
            # The script has a record's text and a section's.
            has_text = "section" in node.more or (id in self._texts and id not in self._files)
            props[label].append(self._shown(self._stored[id].props, texts if has_text else ()))
            rows.append([key, label, node.name, *filter(None, [node.more])])
        least = self._memory.selection.min_confidence or 0
        edges = defaultdict(list)
        for (type, source, target), given in self._edges.items():
            is_sure = ir.DERIVED_MARK not in given or given["confidence"] >= least
            if is_sure and source in self.places and target in self.places:
                shown = "section" not in self._nodes[target].more and self._shown(given)
                edges[type].append(
                    [self.places[source], self.places[target], *[shown] * bool(shown)]
                )
        ordered = {type: sorted(edges[type], key=lambda edge: edge[:2]) for type in sorted(edges)}
        return {"nodes": rows, "edges": ordered} | {f"props-{k}": v for k, v in props.items()}

    def _title(self, id: str) -> str:
        props = self._stored[id].props if self._files[id].set else {}
        return self._memory.shown(str(props.get("name") or props.get("title") or ""))

    def _add_others(self) -> None:
        """A pattern can take a piece of a credential for a commit or a file. That is left out."""
        sources = defaultdict(list)
        for _, source, target in self._edges:
            sources[target].append(self._texts.get(source))
            sources[source].append(self._texts.get(target))
        others = []
        for id in self._stored.keys() - self._nodes.keys():
            props, type = self._shown(self._stored[id].props), self._types[id]
            key = roles.naming_key(self._memory.model, type.id) if type else ()
            values = [props[name] for name in key if name in props] or [*props.values()][:1]
            name = " ".join(map(str, values))
            is_found = bool(type and type.id in self._found)
            texts = [text for text in sources[id] if text is not None] if is_found else []
            if not texts or any(MASK not in it or name.lower() in it.lower() for it in texts):
                project = self._memory.shown(self._projects[id])
                more = {"found": True} if is_found else {}
                others.append((name, project, id, more))
        for name, project, id, more in sorted(others):
            self._nodes[id] = _PageNode(name or self._stored[id].labels[-1], project, more)

    def _join_paths(self) -> None:
        """Notes write one path in many ways. Each gets the `same` and the `doubtful` ones."""
        projects: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for id, node in self._nodes.items():
            if file := self._files.get(id):
                projects[file.project][file.working_file] += [id] * (
                    file not in self._memory.replaced
                )
            elif "found" in node.more and "://" not in node.name and "." in node.name:
                projects[self._projects[id]][node.name].append(id)
        for project, ids in projects.items():
            known = KnownPaths(self._memory, project, ids)
            for path in ids:
                for tail in (path.split("/", n)[-1] for n in range(path.count("/") + 1)):
                    kind = "doubtful" if known.is_doubtful(tail, path) else "same"
                    for a, b in ((a, b) for a in ids[path] for b in ids.get(tail, ()) if a != b):
                        self._nodes[a].more.setdefault(kind, []).append(self.places[b])
                        self._nodes[b].more.setdefault(kind, []).append(self.places[a])

    def _shown(self, props: Props, without: Container[str | None] = ()) -> Props:
        def shown(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(shown, value))
            return value if isinstance(value, int | float) else self._memory.shown(str(value))

        return {
            name: shown(value)
            for name, value in props.items()
            if not (name[0] == "_" or name in without or _DIGEST.fullmatch(str(value)))
        }
