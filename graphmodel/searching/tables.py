"""The index's tables in the store, and whether they show its last commit."""

from __future__ import annotations

import time
import unicodedata
from typing import Any

import graphmodel
from graphmodel.store.store import Store
from graphmodel.text import stems

PASSAGE = "passage"  # the type of a row that is no record; in `texts` its type is null
CHOSEN_MODEL = "semantic model"  # in the store's state: the one that `--semantic` last used

# A text is stored once, however many notes or revisions hold it. No answer may depend on an `id`
# here, since those follow the order of writing.
TABLES = """
DROP TABLE IF EXISTS terms;
DROP TABLE IF EXISTS closers;
DROP TABLE IF EXISTS places;
DROP TABLE IF EXISTS texts;
DROP TABLE IF EXISTS notes;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, handoff TEXT NOT NULL UNIQUE, number TEXT, is_aside INTEGER,
    origin INTEGER, file TEXT, date TEXT, rank INTEGER, is_current INTEGER, is_replaced INTEGER,
    packed TEXT, written TEXT, sort_key TEXT
);
CREATE INDEX notes_of_origin ON notes (origin);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, type TEXT, heading TEXT, text TEXT,
    masked TEXT, body_terms TEXT, heading_terms TEXT, secret_terms TEXT
);
CREATE TABLE places (
    text INTEGER NOT NULL, note INTEGER NOT NULL, passage INTEGER, line INTEGER, role TEXT,
    part_date TEXT, part_rank INTEGER, in_newest_part INTEGER,
    record TEXT, lineage TEXT, dropped_in TEXT, dropped_on TEXT, is_checked INTEGER,
    status TEXT, short_id TEXT, last_line INTEGER
);
CREATE INDEX places_of_text ON places (text);
CREATE INDEX places_of_note ON places (note);
CREATE INDEX places_by_short_id ON places (short_id) WHERE short_id NOTNULL;
CREATE TABLE closers (
    type TEXT, lineage TEXT, note INTEGER, confidence REAL, in_part INTEGER,
    by_lineage TEXT, by_text TEXT, by_source TEXT, by_note INTEGER, by_part_rank INTEGER,
    PRIMARY KEY (type, lineage)
);
CREATE INDEX closers_of_note ON closers (note);
CREATE VIRTUAL TABLE terms USING fts5 (
    body_terms, heading_terms, secret_terms,
    content = texts, content_rowid = id, tokenize = "ascii tokenchars '.'"
);
INSERT INTO terms (terms, rank) VALUES ('secure-delete', 1);
"""
# An index that was made otherwise is made again.
MADE_BY = f"{graphmodel.__version__} 9 {stems.VERSION} {unicodedata.unidata_version}"

State = dict[str, Any]  # what `update` says of the whole graph


def current_state(store: Store) -> State | None:
    """None unless the index shows the store as it is."""
    state = store.state.get("index", {})
    is_same = (state.get("made_by"), state.get("sequence")) == (MADE_BY, store.sequence)
    return state if is_same and not has_expired(state) else None


def is_behind(store: Store) -> bool:
    """Whether there is an index, and it shows an earlier commit: a replica has pulled since."""
    return bool(store.state.get("index", {}).get("sequence", store.sequence) != store.sequence)


def has_expired(state: State) -> bool:
    """An order in which a date still lay in the future holds only for a while."""
    return bool(state.get("expires")) and state["expires"] < time.time()
