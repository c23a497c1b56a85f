// One query a line, over the example project and the pages of test_same_answers.py.
// Rows are compared in order if the last clause has an ORDER BY. A query that the embedded engine
// refuses ends in a comment with a part of the way round.

// Finding one's way
MATCH (n:HandoffMemory) RETURN count(n)
MATCH (n) RETURN count(n) AS nodes
MATCH ()-[r]->() RETURN type(r), count(*) ORDER BY type(r)
MATCH (n:HandoffMemory) UNWIND labels(n) AS label RETURN label, count(*) AS n ORDER BY n DESC, label
MATCH (n:Decision) RETURN DISTINCT size(labels(n))
MATCH (n:Page) UNWIND keys(n) AS key WITH key WHERE NOT key STARTS WITH '_' RETURN DISTINCT key ORDER BY key
MATCH (n:File) UNWIND keys(n) AS key RETURN key, count(*) AS n ORDER BY key
MATCH ()-[r:TAGGED]->() UNWIND keys(r) AS key RETURN DISTINCT key ORDER BY key
MATCH ()-[r:HAS_RECORD]->() RETURN DISTINCT keys(r)
MATCH (p:Page) RETURN p.name, size([key IN keys(p) WHERE NOT key STARTS WITH '_']) AS n
MATCH (p:Page) RETURN p
MATCH (p:Page) RETURN properties(p)
MATCH (f:File) RETURN properties(f) AS props
MATCH (:Page)-[r:TAGGED]->() RETURN r
MATCH (:Page)-[r:TAGGED]->() RETURN properties(r)
MATCH (p:Page {name: 'ovens'})-[r]->(t:Tag) RETURN *
MATCH (h:HandoffDocument) RETURN h ORDER BY h.filename LIMIT 2
CALL db.labels() YIELD label WHERE label STARTS WITH 'Pa' RETURN label
CALL db.relationshipTypes() YIELD relationshipType RETURN relationshipType ORDER BY relationshipType
CALL db.propertyKeys() YIELD propertyKey WHERE propertyKey IN ['title', 'pages'] RETURN propertyKey

// Properties that are missing, or have a name that an engine might use
MATCH (p:Page) RETURN p.name, p.type, p.title, p.label, p.node_type
MATCH (p:Page) WHERE p.type IS NULL RETURN count(*)
MATCH (p:Page) WHERE p.title IS NOT NULL RETURN p.title ORDER BY p.title
MATCH (p:Page) RETURN p.type AS type, count(*) AS n ORDER BY type
MATCH (p:Page {type: 'guide'}) RETURN p.name
MATCH (p:Page {title: 'Ovens', label: 'hot'}) RETURN p.name
MATCH (p:Page) RETURN coalesce(p.title, p.name) AS title ORDER BY title
MATCH (p:Page) RETURN p {.name, .title, .type}
MATCH (p:Page) RETURN p {.*} AS page
MATCH (p:Page) RETURN p {.title, kind: p.type, label: toUpper(p.name)} AS page
MATCH (p:Page) RETURN {name: p.name, type: p.type} AS page
MATCH (p:Page) WITH {name: p.name, type: p.type} AS m RETURN m.name, m.type
MATCH (p:Page) RETURN p['title'], p['type']
MATCH (p:Page) UNWIND ['title', 'type', 'pages'] AS key RETURN p.name, key, p[key]
MATCH (p:Page) RETURN p.name, [key IN keys(p) WHERE p[key] = 'guide'] AS found
MATCH (p:Page) WHERE 'title' IN keys(p) RETURN p.name
MATCH (f:File) RETURN f.path, f.name, f.title, f.type, f.label
MATCH (h:HandoffDocument) RETURN DISTINCT h.type, h.name, h.title
MATCH (n:HandoffMemory) RETURN n.type AS type, count(*) AS n ORDER BY n DESC, type
MATCH (n:HandoffMemory) WHERE n.name IS NOT NULL RETURN count(*)
MATCH (p:Page)-[r:TAGGED]->(t) RETURN p.name, t.name, r.type, r.label, r.title, r.name
MATCH ()-[r:HAS_RECORD]->() RETURN DISTINCT r.type, r.id, r.start, r.name
MATCH (p)-[:TAGGED {type: 'main'}]->(t) RETURN p.name, t.name
MATCH (p:Page) RETURN p.name, p.updated_at, p.git_sha, p.modified_by
MATCH (p:Page {colour: 'red'}) RETURN p.name
MATCH (p:Nothing) RETURN count(p)
MATCH (p:Page) WHERE p.colour = 'red' OR p.pages > 10 RETURN p.name
MATCH (p:Page) WITH collect(p) AS pages UNWIND pages AS page RETURN page.name, page.title, page.type

// Dates
MATCH (p:Page) WHERE p.opened >= date('2026-02-01') RETURN p.name, p.opened ORDER BY p.opened, p.name
MATCH (p:Page) WHERE p.opened >= '2026-02-01' RETURN p.name
MATCH (p:Page) WHERE p.opened = '2026-03-01' RETURN p.name
MATCH (p:Page {opened: date('2026-03-01')}) RETURN p.name
MATCH (h:HandoffDocument) WHERE h.date >= date('2026-01-01') RETURN count(*)
MATCH (h:HandoffDocument) WHERE h.date >= '2026-03' RETURN h.filename ORDER BY h.date, h.filename
MATCH (h:HandoffDocument) WHERE h.day >= date('2026-03-01') RETURN h.filename, h.day
MATCH (h:HandoffDocument) WHERE date(h.date) < date('2026-04-01') RETURN h.filename
MATCH (h:HandoffDocument) WHERE h.day > date() - duration('P3650D') RETURN count(*)
MATCH (h:HandoffDocument) WHERE h.day > date('2026-04-01') - duration({days: 30}) RETURN h.filename
MATCH (h:HandoffDocument) RETURN h.day.year AS year, h.day.month AS month, count(*) ORDER BY year, month
MATCH (h:HandoffDocument) RETURN min(h.day), max(h.day), min(h.date)
MATCH (h:HandoffDocument) RETURN substring(h.date, 0, 7) AS month, count(*) AS n ORDER BY month
MATCH (p:Page) RETURN p.name, toString(p.opened)
MATCH (p:Page) RETURN p.name, p.opened + duration({months: 1}) AS later
MATCH (p:Page) RETURN p.name, duration.inDays(p.opened, date('2026-06-01')).days AS age
MATCH (p:Page) RETURN p.name, duration.between(p.opened, date('2026-06-15')).days AS days // refused: duration.inDays
MATCH (p:Page) WHERE p.opened IS NOT NULL RETURN p.name, date.truncate('month', p.opened) AS month
MATCH (p:Page) RETURN p.name, p.opened.dayOfWeek, p.opened.week, p.opened.quarter
MATCH (p:Page) WHERE p.seen > datetime('2026-03-01T09:00:00Z') RETURN p.name, p.seen
MATCH (p:Page) WHERE p.opened < datetime('2026-03-01T09:00:00Z') RETURN p.name
MATCH (p:Page) WHERE p.opened IN [date('2026-03-01'), date('2026-01-15')] RETURN p.name
MATCH (p:Page) WHERE p.opened STARTS WITH '2026' RETURN p.name

// Numbers
MATCH (p:Page) RETURN sum(p.pages), avg(p.pages), min(p.pages), max(p.pages), count(p.pages)
MATCH (p:Page) RETURN percentileCont(p.pages, 0.5) AS median, percentileCont(p.score, 0.9) AS high
MATCH (p:Page) RETURN percentileDisc(p.pages, 0.5) AS median
MATCH (p:Page) RETURN round(stDev(p.pages), 3) AS spread
MATCH (p:Page) RETURN p.name, round(p.score) AS score
MATCH (p:Page) RETURN p.name, round(p.score, 1), round(p.score / 3, 2)
MATCH (p:Page) RETURN round(avg(p.pages) * 100) / 100 AS mean
MATCH (p:Page) RETURN p.name, p.pages / 2, p.pages % 2, p.pages / 2.0, p.pages * 1.5
MATCH (p:Page) RETURN p.name, p.pages ^ 2
MATCH (p:Page) RETURN p.name, abs(p.score), ceil(p.score), floor(p.score), sign(p.score)
MATCH (p:Page) RETURN p.name, toInteger(p.score), toFloat(p.pages), toString(p.score)
MATCH (p:Page) WHERE p.pages = '12' RETURN p.name
MATCH (p:Page) WHERE p.pages = 12.0 RETURN p.name
MATCH (p:Page) WHERE 3 < p.pages <= 12 RETURN p.name
MATCH (p:Page) WHERE p.name = 'none' RETURN count(*), sum(p.pages), avg(p.pages), collect(p.name)
MATCH (p:Page) RETURN 100.0 * count(p.type) / count(*) AS percent
MATCH (p:Page) RETURN sum(CASE WHEN p.draft THEN 1 ELSE 0 END) AS drafts
MATCH (r:HandoffRecord) RETURN r.type, round(avg(size(r.text)), 1) AS mean ORDER BY r.type
RETURN toInteger('42'), toInteger('4.7'), toInteger('x'), toFloat('1.5'), toBoolean('true')

// Text
MATCH (p:Page) WHERE p.owner = 'ana' RETURN p.name
MATCH (p:Page {owner: 'ana'}) RETURN p.name
MATCH (p:Page) WHERE p.owner <> 'ana' RETURN p.name
MATCH (p:Page) WHERE p.owner IN ['ana', 'bo'] RETURN p.name
MATCH (p:Page) RETURN p.owner, count(*)
MATCH (d:Decision) WHERE toLower(d.text) CONTAINS 'order' RETURN d.text ORDER BY d.text
MATCH (d:HandoffRecord) WHERE d.text =~ '(?i).*sqlite.*' RETURN d.text
MATCH (f:File) WHERE f.path ENDS WITH '.py' AND NOT f.path STARTS WITH 'tests/' RETURN f.path
MATCH (f:File) RETURN split(f.path, '/')[0] AS folder, count(*) AS n ORDER BY n DESC, folder
MATCH (f:File) RETURN last(split(f.path, '.')) AS kind, count(*)
MATCH (p:Page) RETURN left(p.title, 3), right(p.title, 2), size(p.title), reverse(p.title)
MATCH (p:Page) RETURN p.name + ': ' + p.title AS line
MATCH (p:Page) RETURN p.name + ' has ' + p.pages AS line
MATCH (p:Page) RETURN replace(p.name, 'o', '0'), trim('  ' + p.name), toUpper(p.title)
MATCH (p:Page) RETURN p.title ORDER BY p.title DESC
MATCH (d:Decision) WHERE d.text CONTAINS "p.title" OR d.text CONTAINS 'it\'s' RETURN count(*) // p.type

// Lists
MATCH (p:Page) WHERE 'bread' IN p.tags RETURN p.name
MATCH (p:Page) WHERE p.tags = 'bread' RETURN p.name
MATCH (p:Page) WHERE p.tags = ['bread'] RETURN p.name
MATCH (p:Page) WHERE p.tags CONTAINS 'bread' RETURN p.name
MATCH (p:Page) UNWIND p.tags AS tag RETURN tag, count(*) AS n ORDER BY n DESC, tag
MATCH (p:Page) RETURN p.name, size(p.tags), head(p.tags), p.tags[-1], p.tags[0..1], tail(p.tags)
MATCH (p:Page) WHERE any(tag IN p.tags WHERE tag STARTS WITH 'b') RETURN p.name
MATCH (p:Page) WHERE all(tag IN p.tags WHERE size(tag) > 4) RETURN p.name
MATCH (p:Page) WHERE none(tag IN p.tags WHERE tag = 'heat') RETURN p.name
MATCH (p:Page) RETURN p.name, [tag IN p.tags WHERE tag <> 'bread' | toUpper(tag)] AS others
MATCH (p:Page) RETURN p.name, reduce(s = '', tag IN p.tags | s + tag + ';') AS joined
MATCH (p:Page) WITH p ORDER BY p.name RETURN collect(p.name)[..3] AS first
MATCH (p:Page) WHERE isEmpty(coalesce(p.tags, [])) RETURN p.name
UNWIND range(1, 10, 3) AS i RETURN i, [1, 2] + i AS longer

// Patterns
MATCH (h:HandoffDocument)-[:HAS_RECORD]->(r) RETURN h.filename, count(r) AS n ORDER BY n DESC, h.filename LIMIT 3
MATCH (h:HandoffDocument) OPTIONAL MATCH (h)-[:HAS_RECORD]->(f:Failure) RETURN h.filename, count(f)
MATCH (p:Page) OPTIONAL MATCH (p)-[r:TAGGED]->(t:Tag) WHERE t.name = 'heat' RETURN p.name, r.type, t.name, t.title
MATCH (p:Page) WHERE NOT (p)-[:TAGGED]->() RETURN p.name
MATCH (p:Page) WHERE exists((p)-[:TAGGED]->(:Tag {name: 'heat'})) RETURN p.name
MATCH (p:Page) WHERE EXISTS { MATCH (p)-[r:TAGGED]->() WHERE r.type = 'main' } RETURN p.name
MATCH (p:Page) RETURN p.name, COUNT { (p)-[:TAGGED]->() } AS tags
MATCH (p:Page) RETURN p.name, size([(p)-[:TAGGED]->(t) | t.name]) AS tags
MATCH (p:Page) RETURN p.name, COLLECT { MATCH (p)-[:TAGGED]->(t) RETURN t.name ORDER BY t.name } AS tags // refused: RETURN collect
MATCH (a:Page)-[:TAGGED]->(t)<-[:TAGGED]-(b:Page) RETURN a.name, b.name, t.name
MATCH (a:Page)-[:TAGGED]->(t), (b:Page)-[:TAGGED]->(t) WHERE a.name < b.name RETURN a.name, b.name, count(t)
MATCH (a:HandoffDocument {filename: 'HANDOFF-008.md'})-[:CONTINUES*]->(b) RETURN b.filename
MATCH path = (a:HandoffDocument)-[:CONTINUES*2..3]->(b) RETURN a.filename, length(path), [n IN nodes(path) | n.filename]
MATCH (a:HandoffDocument {filename: 'HANDOFF-003.md'})-[:CONTINUES*0..]-(b) RETURN count(DISTINCT b)
MATCH (a:Page {name: 'ovens'}), (b:Tag {name: 'heat'}), path = shortestPath((a)-[*..4]-(b)) RETURN path
MATCH path = (:Page {name: 'ovens'})-[:TAGGED]->() RETURN [r IN relationships(path) | r.type], [n IN nodes(path) | n.title]
MATCH (r:Decision|Failure) RETURN r.type, count(*)
MATCH (r:HandoffRecord) WHERE r:Decision OR r:NextAction RETURN count(*)
MATCH (r:HandoffRecord&!Decision) RETURN count(*)
MATCH (h:HandoffDocument)-[r:FOR_CLIENT|ON_BRANCH]->(x) RETURN type(r), x.name, count(h)
MATCH (p:Page WHERE p.pages > 5)-[r:TAGGED]->(t) RETURN startNode(r).title, endNode(r).name
MATCH (f:File)<-[:MENTIONS]-(r:HandoffRecord) WITH f, count(r) AS n WHERE n > 1 RETURN f.path, n ORDER BY n DESC, f.path
MATCH (t:Tag)--(p) RETURN t.name, count(DISTINCT p) AS degree
MATCH (a:HandoffDocument {filename: 'HANDOFF-008.md'})-[:CONTINUES]->{1,2}(b) RETURN b.filename

// Clauses
MATCH (d:Decision) RETURN d.text AS text UNION MATCH (f:Failure) RETURN f.text AS text
MATCH (p:Page) RETURN p.type UNION ALL MATCH (p:Tag) RETURN p.type
MATCH (p:Page) CALL (p) { MATCH (p)-[:TAGGED]->(t) RETURN count(t) AS tags } RETURN p.title, tags
MATCH (p:Page) CALL { WITH p MATCH (p)-[:TAGGED]->(t) RETURN t.name AS tag ORDER BY tag LIMIT 1 } RETURN p.name, tag
MATCH (p:Page) RETURN p.name, CASE p.type WHEN 'guide' THEN 1 WHEN 'note' THEN 2 ELSE 0 END AS rank
MATCH (p:Page) RETURN p.name ORDER BY p.pages DESC, p.name SKIP 1 LIMIT 3
MATCH (p:Page) RETURN DISTINCT p.draft ORDER BY p.draft
MATCH (p:Page) WHERE NOT p.draft RETURN p.name
MATCH (p:Page) WHERE p.draft XOR p.pages > 5 RETURN p.name
MATCH (p:Page) RETURN p.name, p.type = 'guide', p.pages > 5 AS long, p.type IS NULL
MATCH (p:Page) WITH p.type AS type, collect(p) AS pages WHERE size(pages) > 1 RETURN type, size(pages)
MATCH (p:Page) WITH p ORDER BY p.name WITH collect({title: p.title, pages: p.pages}) AS rows RETURN rows[0].title, rows
match (p:Page) where p.`title` is not null return p.`title`, COUNT( * ), toUpper( p.name );
MATCH (n:HandoffMemory {namespace: $namespace}) WHERE n:Tag RETURN n.name ORDER BY n.name
MATCH (a:Page), (b:Page) WHERE elementId(a) < elementId(b) RETURN count(*)
MATCH (a:Page), (b:Page) WHERE id(a) < id(b) RETURN count(*)

// Harder ones: scopes, groupings, nulls, and what kglite's planner may fuse
MATCH (p:Page) RETURN p.name, toString(p.seen), toString(p.draft), 'at ' + toString(p.pages)
MATCH (p:Page) RETURN p.name, duration.inDays(p.opened, date('2026-06-01')) AS age
MATCH (p:Page) RETURN p.name, duration.inMonths(p.opened, date('2026-06-01')).months AS age
MATCH (p:Page) RETURN p.name, date(p.seen), p.seen.hour, p.seen.epochSeconds, p.seen + duration('PT36H')
MATCH (p:Page) RETURN duration({days: 10, hours: 3}).hours, duration('P1Y2M').months, duration('P15D').weeks
MATCH (p:Page {name: 'ovens'}) RETURN stDev(p.pages), stDev(p.missing), avg(p.missing), percentileCont(p.missing, 0.5), percentileDisc(p.missing, 0.5)
MATCH (p:Page) RETURN p.type, percentileDisc(p.pages, 0.9), percentileDisc(p.score, 0.1), percentileCont(p.pages, 0.25), sum(p.score), avg(p.score)
MATCH (p:Page) RETURN p.type, CASE WHEN count(*) > 1 THEN 'many' ELSE 'one' END AS n
MATCH (p:Page) RETURN p.type, count(*) AS n ORDER BY count(*) DESC, p.type
MATCH (p:Page)-[:TAGGED]->(t) WITH p, t ORDER BY t.name RETURN p, {title: p.title, tags: collect(t.name)} AS page
MATCH (p:Page) RETURN size([x IN collect(p) WHERE x.type IS NULL]) AS untyped
MATCH (p:Page) RETURN count(DISTINCT p.type), count(DISTINCT p.owner), size(collect(DISTINCT p.opened))
MATCH (p:Page) RETURN toLower(p.type) AS type, count(*) ORDER BY toLower(p.type) DESC
MATCH (p:Page) WITH p.name AS p ORDER BY p DESC LIMIT 2 RETURN p
MATCH (a:Page)-->(b:Tag) WITH a AS b, b AS a RETURN a.name, b.name ORDER BY a.name, b.name
MATCH (p:Page) WITH *, p.pages * 2 AS twice WHERE twice > 10 RETURN p.name, twice
MATCH (p:Page) WITH DISTINCT p.type AS type WHERE type IS NOT NULL RETURN count(*)
MATCH (p:Page) RETURN 1 AS one, p.name ORDER BY p.pages + 1, p.name LIMIT 1
MATCH (p:Page) RETURN 'page' AS kind, count(*) AS n UNION ALL MATCH (t:Tag) RETURN 'tag' AS kind, count(*) AS n
MATCH (p:Nothing) RETURN 'none' AS kind, count(*) AS n
CALL { MATCH (p:Page) RETURN p AS x UNION MATCH (t:Tag) RETURN t AS x } RETURN x.name, x.title ORDER BY x.name
MATCH (p:Page) CALL (p) { OPTIONAL MATCH (p)-->(t:Tag) WITH count(t) AS n RETURN p.pages + n AS total } RETURN p.name, total
MATCH (:Page)-[r:TAGGED]->() RETURN r {.type, .label}, r {.*, kind: type(r)} AS everything // refused: list the keys
MATCH (t:Tag) RETURN t {.*, name: toUpper(t.name), n: 1} AS tag
MATCH (p:Page) OPTIONAL MATCH (p)-->(t:Tag {name: 'heat'}) RETURN p.name, t {.name}, keys(t) IS NULL, properties(t), labels(t) IS NULL
MATCH (p:Page) WITH properties(p) AS m RETURN m.title, m.type, m['name'], 'type' IN keys(m)
MATCH (p:Page) OPTIONAL MATCH (p)-->(t:Tag) WITH p, t WHERE t IS NULL RETURN p.name
MATCH (p:Page) OPTIONAL MATCH (p)-->(t:Tag) OPTIONAL MATCH (t)<--(q:Page) WHERE q <> p RETURN p.name, count(t), count(q)
MATCH (h:HandoffDocument) OPTIONAL MATCH (h)-[:HAS_RECORD]->(r {type: 'failure'}) RETURN h.filename, count(r), count(*)
MATCH (p:Page) WHERE p.opened <> date('2026-03-01') RETURN p.name
MATCH (p:Page) WHERE NOT p.opened > '2026' RETURN p.name
MATCH (p:Page) RETURN p.name, p.opened <> '2026-03-01', p.opened IN ['2026-03-01'], p.type IN ['guide', null], p.owner IN [], p.missing IN []
MATCH (p:Page) WHERE 'ana' IN p.owner RETURN p.name
MATCH (p:Page) UNWIND p.owner AS owner RETURN owner
MATCH (a:Page), (b:Page) WHERE a.owner = b.owner RETURN a.name, b.name
MATCH (a:Page) MATCH (b:Page {type: a.type}) RETURN a.name, b.name
MATCH (h:HandoffDocument), (p:Page) WHERE h.date > p.opened RETURN count(*)
MATCH (n:HandoffMemory {colour: 'red'}) RETURN count(*)
MATCH (p:Page) WITH p.id AS id MATCH (n:HandoffMemory {id: id}) RETURN n.name
MATCH path = (a:HandoffDocument {filename: 'HANDOFF-008.md'})-[:CONTINUES*]->(b) WHERE NOT (b)-[:CONTINUES]->() RETURN length(path), b.filename
MATCH (a:HandoffDocument)-[rs:CONTINUES*1..2 {namespace: $namespace}]->(b) RETURN a.filename, size(rs), [r IN rs | type(r)]
MATCH (a:HandoffDocument)-[:CONTINUES]->+(b {filename: 'HANDOFF-001.md'}) RETURN a.filename
MATCH (a:HandoffDocument)-[:CONTINUES*2]->(b) RETURN a.filename, b.filename
MATCH (a:HandoffDocument)-[:CONTINUES*..2]->(b) RETURN count(*)
MATCH path = shortestPath((a:Page {name: 'flour'})-[:TAGGED*]-(b:Tag {name: 'heat'})) RETURN [n IN nodes(path) | n.name]
MATCH (a:Page {name: 'flour'}), (b:Page {name: 'ovens'}) MATCH path = allShortestPaths((a)-[*]-(b)) RETURN length(path), count(*)
MATCH path = shortestPath((a:HandoffDocument)-[:CONTINUES*]->(b:HandoffDocument)) WHERE a.filename = 'HANDOFF-005.md' AND a <> b RETURN b.filename, length(path)
MATCH path = (p:Page)-->(t:Tag) RETURN [n IN nodes(path) WHERE n:Tag | n.name]
MATCH (:Page)-[r]-() WHERE r:TAGGED RETURN count(r)
MATCH (:Page)-[r:!TAGGED]-() RETURN type(r), count(r)
MATCH (n) WHERE 'Tag' IN labels(n) RETURN n.name
MATCH (n) RETURN labels(n)[0] AS label, count(*)
MATCH (n) WHERE NOT (n)--() RETURN labels(n), n.id
MATCH (p:Page) WHERE EXISTS { (p)-->(:Tag) } AND COUNT { MATCH (p)-->(t) WHERE t.name <> 'bread' RETURN t } > 0 RETURN p.name
MATCH (p:Page) WHERE NOT EXISTS { MATCH (p)-->(t:Tag), (t)<--(q:Page) WHERE q.pages > p.pages } RETURN p.name
MATCH (p:Page) WHERE EXISTS { MATCH (p)-->(t) WITH p, count(t) AS n WHERE n > 1 RETURN p } RETURN p.name // refused: RETURN count(*)
MATCH (p:Page) RETURN p.name, [(p)-[r {type: 'main'}]->(t) | t {.name}] AS main ORDER BY COUNT { (p)-->() } DESC, p.name
MATCH (d:Decision) WHERE NOT (d)<-[:SUPERSEDES]-() RETURN d.text ORDER BY d.source_file DESC, d.source_line_start LIMIT 5
MATCH (h:HandoffDocument)-[:HAS_RECORD]->(r) WITH h, r ORDER BY r.source_line_start, r.text WITH h, collect(r.text)[0] AS first RETURN h.filename, first
MATCH (h:HandoffDocument) WITH h ORDER BY h.day DESC LIMIT 1 MATCH (h)-[:HAS_RECORD]->(n:NextAction) RETURN n.text
MATCH (f:File)<-[:MENTIONS]-(r)-[:MENTIONS]->(g:File) WHERE f.path < g.path RETURN f.path, g.path, count(r) AS n ORDER BY n DESC, f.path, g.path LIMIT 5
MATCH (t:Tag)<--(p) RETURN t.name, count(p) AS n ORDER BY n DESC, t.name LIMIT 2
MATCH (t:Tag)<--(p) WITH t, count(p) AS n ORDER BY n DESC LIMIT 1 RETURN t.name, n
MATCH ()-[r]-() RETURN count(r), count(DISTINCT r)
MATCH (p:Page) WHERE p.title =~ '\\w+ flour' RETURN p.name
MATCH (p:Page) WHERE p.title =~ '(?i)écrémé.*' RETURN p.name // refused: (?iu)
MATCH (r:HandoffRecord) WHERE r.text =~ '.*\\b[0-9]+\\b.*' RETURN count(*)
MATCH (s:Section) WHERE s.text =~ '(?s).*SQLite.*' RETURN count(*)
MATCH (p:Page) RETURN min(p.title), max(p.title), min(p.tags), max(p.seen)
MATCH (p:Page) RETURN p.name, p.pages / 0.0, sqrt(p.score), log(p.pages), -p.pages
MATCH (n:HandoffMemory) WHERE any(k IN keys(n) WHERE NOT k STARTS WITH '_' AND n[k] = 'ana') RETURN n.name
RETURN 'a' + 1 + 2, 1 + 2 + 'a', [1] + [2], -1 - -1, 7 / 2, 2 ^ 3, null = null, NOT null, [1, 2, 3][1..], {a: {type: 1}}.a.type
WITH ['b', 'a'] AS order, 1 AS end, 2 AS count UNWIND order AS `my item` RETURN `my item`, end, count
UNWIND [{name: 'ovens'}, {name: 'x'}] AS row OPTIONAL MATCH (p:Page {name: row.name}) RETURN row, p.title
CALL db.schema.visualization() // refused: db.labels()
MATCH (p:Page) RETURN p.name, toStringOrNull(p.pages), char_length(p.name), nullIf(p.type, 'note') // refused: `tostring`
MATCH (p:Page) WHERE p.pages IS :: INTEGER NOT NULL RETURN p.name // refused: valueType
MATCH (p:Page) RETURN timestamp() > 0, e()
MATCH (p:Page) RETURN p.name ORDER BY p.tags, p.name
MATCH (p:Page) RETURN p.name, p.tags[0] = 'bread', p.tags[size(p.tags) - 1], substring(p.name, 1), split(p.title, ' ')
MATCH (p:Page) RETURN p.name, round(p.score, 0), round(p.score * -1, 1), round(1.005, 2), round(0.0000001, 3), round(-0.01, 1), round(p.pages, 1)
MATCH (p:Page) WHERE p.tags IS NOT NULL RETURN p.name, CASE p.owner WHEN 'ana', 'bo' THEN 1 END, reverse(coalesce(p.owner, '')), size(p.owner)
MATCH (p:Page)-[:TAGGED]->(t) RETURN p.name AS name, p, p {.name, tags: count(t)} AS page
MATCH (n:Decision) WHERE NOT n:Failure|Constraint RETURN count(n)
MATCH (p:Page) CALL (p) { MATCH (p)-->(t:Tag) RETURN t ORDER BY t.name DESC LIMIT 1 } RETURN t {.*, page: p.name} // refused: list the keys
MATCH (p:Page) CALL (p) { MATCH (p)-->(t:Tag) WITH t ORDER BY t.name LIMIT 1 RETURN t.name AS tag } RETURN p.name, tag
MATCH (p:Page) RETURN p.name AS name ORDER BY name LIMIT 2 UNION MATCH (t:Tag) RETURN t.name AS name ORDER BY name LIMIT 1
MATCH (p:Page)-->(t:Tag) WITH p, count(t) AS n RETURN p {.*, tags: n}
MATCH (p:Page)-->(t:Tag) WITH p, t ORDER BY t.name RETURN p.name, collect(t {.*}), collect(t {.*, a: 1}), collect(properties(t)), collect(t)
MATCH (p:Page) WITH p ORDER BY p.name WITH collect(p) AS ps RETURN [p IN ps | p {.name, .type}], [p IN ps | p {.*}], [p IN ps | size([k IN keys(p) WHERE k = 'title'])], [p IN ps | p['title']], [p IN ps | labels(p)]
MATCH (p:Page) WITH collect(p) AS ps UNWIND ps AS p MATCH (p)-->(t:Tag) WHERE p:Page RETURN p.name, t.name
MATCH (p:Page) WITH collect(p) AS ps MATCH (t:Tag)<--(q) WHERE q IN ps RETURN count(*)
MATCH (p:Page) WITH p ORDER BY p.name WITH collect(p) AS ps WITH ps[2] AS a MATCH (a)-->(t:Tag) RETURN t.name
MATCH (p:Page) WITH p ORDER BY p.name WITH head(collect(p)) AS a, collect(p) AS ps UNWIND ps AS b RETURN a = b, b.name
MATCH (a:Page)-[r]->(t:Tag) RETURN startNode(r) = a, endNode(r), endNode(r).name
MATCH (p:Page) WHERE p.title =~ '(?iu)écrémé.*' OR p.title =~ '[\\w]+' OR p.title =~ 'a\\\\w' RETURN p.name
MATCH (p:Page) RETURN percentileCont(p.pages, 0.5), percentileCont(p.pages, 1), percentileCont(p.pages, 0.0), avg(p.score), stDev(p.score)
MATCH (r:HandoffRecord) RETURN r.type, avg(size(r.text)), stDev(size(r.text))
MATCH (p:Page) RETURN p.name, size(p.name + ' and a rather long piece of text which makes this operand long') > 3, toLower(p.name + ' and a rather long piece of text which makes this operand long') = toLower(p.name + ' AND a rather long piece of text which makes this operand long')
MATCH (p:Page) WHERE toLower(trim(replace(replace(coalesce(p.title, p.name), 'x', 'y'), 'z', 'y'))) IN ['ovens', 'empty', 'a long list of things to look for', 'and some more of them'] RETURN p.name
MATCH (p:Page) RETURN p.name, round(round(round(p.score * 1.2345, 3) * 1.11, 2) + round(p.pages / 7.0, 1), 1)
MATCH (p:Page) WHERE size([(p)-->(t:Tag) WHERE t.name = 'bread' | t]) > 0 AND all(x IN p.tags WHERE EXISTS { (p)-->(:Tag {name: x}) }) RETURN p.name
MATCH (p:Page) RETURN p.name, exists((p)-->(:Tag)) AS tagged, CASE WHEN (p)-->(:Tag {name: 'heat'}) THEN 1 ELSE 0 END
MATCH (p:Page) RETURN EXISTS { (p)-->(:Tag) } AS tagged, count(*)
MATCH (p:Page) RETURN sum(COUNT { (p)-->(:Tag) }), max(size(p.tags))
MATCH (p:Page) WITH p.type AS type, count(*) AS n WHERE n > 1 AND type = 'guide' RETURN *
MATCH (p:Page) WITH count(*) AS total MATCH (p:Page) RETURN p.type, total, round(100.0 * count(*) / total, 1) AS share ORDER BY share DESC, p.type
MATCH (p:Page) RETURN p.name AS a, p.name AS b, count(*) AS c, count(*) AS d
MATCH (p:Page) RETURN DISTINCT p.type, p.draft ORDER BY p.type, p.draft LIMIT 3
MATCH (p:Page) RETURN p ORDER BY p.pages DESC, p.name LIMIT 2
MATCH (p:Page) RETURN p.name, p.pages ORDER BY p.pages ASC, p.name LIMIT 5
MATCH (t:Tag) OPTIONAL MATCH (t)<-[r:TAGGED {type: 'main'}]-(p) RETURN t.name, count(r)
MATCH (t:Tag) OPTIONAL MATCH (t)<--(p:Page) WHERE p.pages > 10 WITH t, count(p) AS n RETURN t.name, n ORDER BY n, t.name
MATCH (r:HandoffRecord) RETURN r.type, count(DISTINCT r.source_file) ORDER BY r.type LIMIT 3
MATCH (h:HandoffDocument)-->(r:HandoffRecord)-->(f:File) RETURN count(*), count(DISTINCT h), count(DISTINCT f)
MATCH (h:HandoffDocument)-[*1..2]->(f:File) RETURN h.filename, count(f), count(DISTINCT f)
MATCH (s:HandoffProject)-[*]->(f:File) RETURN count(DISTINCT f)
MATCH (:Page)-[:TAGGED]->(:Tag) RETURN count(*)
MATCH (:Page)<-[:TAGGED]-(:Tag) RETURN count(*)
MATCH (p:Page) WHERE p.opened.year = 2026 AND p.opened.month IN [1, 2] RETURN p.name, date(toString(p.opened)) = p.opened
MATCH (p:Page) WHERE p.opened IS NOT NULL RETURN date.truncate('week', p.opened) AS week, count(*) ORDER BY week
MATCH (p:Page) RETURN p.name, (p.pages) - (p.score), (p.pages)<-1, (p.pages)--1
MATCH (p:Page) WHERE p.name = 'ovens' OR p.name = 'rota' OR p.owner = 'ana' RETURN p.name SKIP 0
RETURN 1 AS a, 1 AS b ORDER BY a LIMIT 1

// Whole questions
MATCH (h:HandoffDocument)-[:FOR_CLIENT]->(c:Client) RETURN c.name AS client, count(h) AS handoffs, max(h.day) AS latest ORDER BY latest DESC
MATCH (f:Failure) OPTIONAL MATCH (f)-[r:RESOLVED_BY]->(d) RETURN f.text, d.text, r.confidence ORDER BY f.text, d.text
MATCH (new:Decision)-[r:SUPERSEDES]->(old:Decision) WHERE r.confidence >= 0.5 RETURN new.text, old.text, round(r.confidence * 100) + '%' AS sure
MATCH (s:Section) WHERE 'Decisions' IN s.headings RETURN count(s), s.headings[-1] AS heading
MATCH (h:HandoffDocument) UNWIND h.work_context AS context RETURN context, collect(h.filename)[0] IS NOT NULL AS any, count(*) AS n
MATCH (h:HandoffDocument) WITH h ORDER BY h.day WITH collect(h) AS hs UNWIND range(1, size(hs) - 1) AS i RETURN hs[i].filename, duration.inDays(hs[i - 1].day, hs[i].day).days AS gap
MATCH (i:Issue)<-[:MENTIONS]-(r) RETURN i.number, count(DISTINCT r) AS n ORDER BY i.number
MATCH (a:AgentSession)-[:CHILD_OF*0..]->(root) WHERE NOT (root)-[:CHILD_OF]->() RETURN root.name, count(a)
MATCH (h:HandoffDocument) WHERE h.deadline IS NOT NULL AND date(h.deadline) < date() RETURN h.filename
MATCH (r:HandoffRecord) WITH split(toLower(r.text), ' ') AS words UNWIND words AS word WITH word, count(*) AS n WHERE size(word) > 4 AND n > 2 RETURN word, n ORDER BY n DESC, word LIMIT 10
MATCH (r:HandoffRecord) WHERE r.text STARTS WITH 'Use' OR r.text ENDS WITH '?' RETURN left(r.text, 20) + '…' AS short
MATCH (n) WHERE n.text IS NOT NULL RETURN count(n)
MATCH (n) WHERE n.name = 'ovens' RETURN labels(n), n.title
MATCH (n {name: 'bread'})--(m) RETURN m.name
MATCH (n) RETURN n.type, count(*) ORDER BY count(*) DESC, n.type LIMIT 3
MATCH (h:HandoffDocument {filename: 'HANDOFF-002.md'})-[r]->(x) RETURN type(r) AS rel, count(x) AS n, min(coalesce(x.name, x.text, x.filename, x.path)) AS example ORDER BY rel
MATCH (p:Page) WHERE p.opened >= date({year: 2026, month: 3, day: 1}) AND p.opened < date('2026-03-01') + duration('P1M') RETURN p.name
MATCH (p:Page) WHERE p.seen >= datetime('2026-03-01') RETURN p.name, toString(date(p.seen))
MATCH (p:Page) WHERE p.seen = datetime('2026-01-15T08:00:00+02:00') RETURN p.name
MATCH (p:Page) RETURN p.name, 'opened ' + p.opened, 'score ' + p.score, 'draft ' + toString(p.draft)
MATCH (p:Page) RETURN p.name, p.pages / 5 * 5 AS bucket, toInteger(round(p.score)), toFloat(p.pages) / 3
MATCH (p:Page) RETURN max(p.score) - min(p.score) AS range, sum(p.pages) / count(p.pages) AS mean, toFloat(sum(p.pages)) / count(*) AS share
MATCH (p:Page) WHERE p.draft = true RETURN p.name
MATCH (p:Page) WHERE p.draft = 'true' OR p.draft IS NULL RETURN p.name
MATCH (p:Page) WHERE NOT coalesce(p.draft, false) AND NOT p.type IN ['note'] RETURN p.name
MATCH (p:Page) WHERE size(p.tags) > 1 OR p.tags = [] RETURN p.name
MATCH (a:Page), (b:Page) WHERE a <> b RETURN a.name, b.name, [t IN a.tags WHERE t IN b.tags] AS shared ORDER BY size(shared) DESC, a.name, b.name LIMIT 12
MATCH (p:Page) RETURN single(t IN p.tags WHERE t = 'bread') AS one, count(*)
MATCH (p:Page) OPTIONAL MATCH (p)-->(t:Tag) WITH p, t ORDER BY t.name RETURN p.name, collect({tag: t.name}), collect(t.name)
MATCH (p:Page) OPTIONAL MATCH path = (p)-[:TAGGED]->(:Tag {name: 'heat'}) RETURN p.name, length(path), path IS NULL
MATCH (p:Page) OPTIONAL MATCH (p)-[r:TAGGED]->(:Tag {name: 'heat'}) RETURN p.name, type(r), endNode(r).name, properties(r), r
OPTIONAL MATCH (p:Nothing) RETURN p, count(*)
MATCH (p:Page) WITH p ORDER BY p.name SKIP 1 LIMIT 2 OPTIONAL MATCH (p)-->(t:Tag) RETURN p.name, count(t)
MATCH (p:Page) WITH p WHERE p.pages > 5 WITH avg(p.pages) AS mean MATCH (q:Page) WHERE q.pages > mean RETURN q.name
MATCH (p:Page) WITH p ORDER BY p.name LIMIT 3 WHERE p.pages > 5 RETURN p.name
MATCH (t:Tag) WHERE COUNT { (t)<--() } >= 2 RETURN t.name
MATCH (t:Tag) RETURN t.name, size([(t)<-[:TAGGED]-(p:Page {type: 'guide'}) | p]) AS guides ORDER BY guides DESC, t.name
MATCH (d:Decision)-[:MENTIONS]->(f:File)<-[:MENTIONS]-(x:Failure) RETURN DISTINCT f.path
MATCH (a:File), (b:Client) WHERE a.path = 'scripts/migrate.sh' MATCH path = shortestPath((a)-[*..6]-(b)) RETURN b.name, length(path)
MATCH path = (h:HandoffDocument)-[:CONTINUES*]->(:HandoffDocument) WHERE all(n IN nodes(path) WHERE n.day >= date('2026-03-10')) RETURN max(length(path))
MATCH path = (:Page {name: 'ovens'})-[*1..2]-(x) WHERE NOT x:Section RETURN reduce(s = '', r IN relationships(path) | s + '/' + type(r)) AS via, count(*)
MATCH (:Page)-[r:TAGGED]->() WITH collect(r) AS rs UNWIND rs AS r RETURN r.type, r.id, type(r), r:TAGGED
WITH 'ovens' AS wanted MATCH (p:Page) WHERE p.name = wanted RETURN p.pages
UNWIND ['a', 'b', 'a', null] AS x RETURN collect(DISTINCT x), count(x), count(*)
UNWIND [] AS x RETURN count(x)
MATCH (p:Page) RETURN DISTINCT p.tags
MATCH (p:Page) RETURN p.name ORDER BY toLower(p.title), p.opened DESC, p.name
MATCH (p:Page) RETURN CASE WHEN p.pages >= 10 THEN 'long' WHEN p.pages IS NULL THEN 'none' ELSE 'short' END AS size, count(*) AS n ORDER BY size
MATCH (p:Page) WHERE p.title =~ '^[A-Z].*' AND NOT p.name =~ '.*\\d+.*' RETURN p.name
MATCH (p:Page) WHERE p.title =~ '(?!O).*' RETURN p.name // refused: reword
MATCH (h:HandoffDocument) RETURN h.filename, toInteger(substring(h.filename, 8, 3)) AS number ORDER BY number DESC LIMIT 1
MATCH (h:HandoffDocument) RETURN split(h.date, '-')[1] AS month, count(*)
CALL db.labels() YIELD label MATCH (n) WHERE label IN labels(n) RETURN label, count(n)
MATCH (p:Page) CALL (p) { MATCH (p)-->(t:Tag) RETURN t.name AS x UNION MATCH (p)<--(o) RETURN 'owner' AS x } RETURN p.name, x
MATCH (p:Page) CALL (p) { MATCH (p)-->(t:Tag) WITH t ORDER BY t.name RETURN collect(t.name) AS tags } RETURN p.name, tags
