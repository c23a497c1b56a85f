"""Every node and edge of any model, as JSON. The files come first, and then the records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

from graphmodel.answers.memory import Memory
from graphmodel.answers.subjects import KnownPaths
from graphmodel.compiler import ir, roles
from graphmodel.extraction.facts import Props
from graphmodel.page.contents import Json, Listed
from graphmodel.store import settle
from graphmodel.text.credentials import MASK

_TEXTS = "record.text", "section.text"  # the script has these
_DIGEST = re.compile("[0-9a-f]{64}")  # of a text, whose masked part could be guessed from it


class _PageNode(NamedTuple):
    name: str  # empty where the script has it
    identity: str  # from which its address follows. It outlasts a run, and tells nothing masked
    more: Json


class PageNodes:
    def __init__(self, memory: Memory, held: Listed) -> None:
        self._memory, self._model = memory, memory.model
        self._shown_text = cache(memory.shown)  # most values recur
        own = {file: node for node, file in memory.store.keyed().items()}
        self._files = {own.get(handoff.id, handoff.id): handoff for handoff in held.handoffs}
        rows = memory.store.db.execute(  # a stub has its file's number, negated
            "SELECT n.id, f.id FROM node n JOIN file f ON f.number = abs(n.file) ORDER BY f.id"
        )
        projects = {handoff.id: handoff.project for handoff in held.handoffs}
        self._projects = {id: projects[file] for id, file in rows if file in projects}
        self._stored = settle.nodes(memory.store.db, self._projects)
        self._texts = {record.id: record.text for record in held.records}
        self._nodes = {id: _PageNode(self._title(id), h.id, {}) for id, h in self._files.items()}
        for it in held.records:
            self._nodes[it.id] = _PageNode("", f"{it.handoff.id} {it.type} {it.text}", {})
        for id, handoff in self._files.items():
            self._texts[id] = "\n".join(section.text for section in held.sections[handoff])
            for number, section in enumerate(held.sections[handoff]):
                if section.id in self._stored and not section.carried_from:
                    more = {"section": [held.handoffs[handoff], number]}
                    name = "".join(section.headings[-1:]) or "Untitled"
                    self._nodes[section.id] = _PageNode(name, f"{handoff.id} {name}", more)
        self._edges = settle.edges_from(memory.store.db, self._stored)
        self._add_others()
        self.places = {id: place for place, id in enumerate(self._nodes)}

    def parts(self) -> Json:
        self._join_paths()
        uses = Counter(label for type in self._model.nodes for label in type.labels)
        made = [made for rule in self._model.rules for made in ir.nodes_of(rule)]
        texts = {roles.property_storing(it, of) for it in made for of in _TEXTS}
        parts: Json = defaultdict(list)
        seen = Counter[str]()
        for id, (name, identity, more) in self._nodes.items():
            _, (_, *labels), props = self._stored[id]
            label = min(labels, key=lambda label: (uses[label], label))
            unique = identity if id in self._files else f"{seen[identity]} {identity}"
            seen[identity] += 1
            key = sha256(unique.encode(errors="replace")).hexdigest()[:12]
            parts["nodes"].append([key, label, name, more or None])
            if id not in self._files and ("section" in more or not name):
                props = {name: value for name, value in props.items() if name not in texts}
            parts[f"props-{label}"].append(self._shown(props))
        return parts | {"edges": self._edges_by_type()}

    def _edges_by_type(self) -> Json:
        least = self._memory.selection.min_confidence or 0
        edges = defaultdict(list)
        for (type, source, target), given in self._edges.items():
            is_sure = ir.DERIVED_MARK not in given or given["confidence"] >= least
            if is_sure and source in self.places and target in self.places:
                shown = "section" not in self._nodes[target].more and self._shown(given)
                edges[type].append([self.places[source], self.places[target], shown or 0])
        return {type: sorted(edges[type], key=lambda edge: edge[:2]) for type in sorted(edges)}

    def _title(self, id: str) -> str:
        props = self._stored[id].props if self._files[id].set else {}
        return self._memory.shown(str(props.get("name") or props.get("title") or ""))

    def _add_others(self) -> None:
        """A pattern can take a piece of a credential for a commit or a file. That is left out."""
        sources = defaultdict(list)
        for _, source, target in self._edges:
            sources[target].append(self._texts.get(source))
            sources[source].append(self._texts.get(target))
        types, others = {frozenset(type.labels): type.id for type in self._model.nodes}, []
        found = {r.node.type for r in self._model.rules if isinstance(r, ir.PatternRule) and r.node}
        for id in self._stored.keys() - self._nodes.keys():
            _, (_, *labels), stored = self._stored[id]
            props, type = self._shown(stored), types.get(frozenset(labels))
            key = roles.naming_key(self._model, type) if type else ()
            values = [props[name] for name in key if name in props] or [*props.values(), *labels][
                :1
            ]
            name, texts = " ".join(map(str, values)), list(filter(None, sources[id]))
            if type not in found or not texts or any(_may_hold(it, name) for it in texts):
                identity = f"{labels} {name} {self._memory.shown(self._projects[id])}"
                others.append((identity, id, name, {"found": True} if type in found else {}))
        self._nodes |= {id: _PageNode(name, it, more) for it, id, name, more in sorted(others)}

    def _join_paths(self) -> None:
        """Notes write one path in many ways. Each gets the `same` and the `doubtful` ones."""
        projects: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for id, node in self._nodes.items():
            if (file := self._files.get(id)) and file not in self._memory.replaced:
                projects[file.project][file.working_file].append(id)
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

    def _shown(self, props: Props) -> Props:
        def shown(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(shown, value))
            return value if isinstance(value, int | float) else self._shown_text(str(value))

        names = (it for it in props if it[0] != "_" and not _DIGEST.fullmatch(str(props[it])))
        return {name: shown(props[name]) for name in names}


def _may_hold(text: str, name: str) -> bool:
    return MASK not in text or any(
        name.lower() in it.lower() for it in (text, text.replace("\\", "/"))
    )
