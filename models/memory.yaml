# yaml-language-server: $schema=schemas/model.schema.json
version: 1
description: >-
  The default model with every section of a note, constraints, open questions, branches, and the
  files, issues, commits and URLs that records and whole documents mention. It also reads ADRs,
  agents' instructions, plans, lessons and the text of all other tracked Markdown, and lets a note retire an earlier record.
extends: adrs

documents:
  remembered:
    description: What `remember` and `retire` wrote.
    include: [.handoff/remembered/*.md]
  instructions:
    description: What a project tells its agents.
    include:
      - '**/AGENTS.md'
      - '**/CLAUDE.md'
      - '**/GEMINI.md'
      - .claude/CLAUDE.md
      - .claude/rules/**
      - .cursorrules
      - '**/.cursor/rules/**/*.mdc'
      - '**/.cursor/rules/**/*.md'
      - .github/copilot-instructions.md
      - .github/instructions/**/*.instructions.md
    exclude: ['**/vendor/**', '**/third_party/**', '**/fixtures/**', '**/templates/**']
  plans:
    description: Planning state and backlogs.
    include: [.planning/STATE.md, BACKLOG.md, TODO.md, .planning/BACKLOG.md, docs/BACKLOG.md, docs/TODO.md]
  lesson_files:
    description: Lessons, pitfalls and troubleshooting.
    include:
      ['**/lessons.md', '**/*lessons?learn*.md', '**/learnings.md', '**/*pitfalls.md', '**/gotchas.md',
       '**/*troubleshooting*.md']
    hidden: true
    # The folders that GitHub's Linguist takes for vendored in any language.
    exclude: &vendored
      ['**/vendor/**', '**/vendors/**', '**/third?party/**', '**/thirdparty/**', '**/3rd?party/**',
       '**/3rdparty/**', '**/extern/**', '**/external/**', '**/deps/**', '**/node_modules/**',
       '**/dist/**', '**/testdata/**', '**/fixtures/**']
    vocabulary: own
  other_markdown:
    description: What else git tracks, unless it is `linguist-vendored` or `linguist-generated`.
    include: ['**']
    exclude: *vendored
    leftover: true

headings:
  durable_fact: {in: [lesson_files]}
  next_action: {keywords: [backlog, todo, todos], in: [plans], unit: item}

metadata:
  branch:
    aliases: [git_branch, Current branch, Working branch, Ramo, Rama, Branche, 分支, ブランチ, 브랜치]

nodes:
  handoff:
    index: [day]
  instructions:
    labels: [Instructions]
    identity: source
  plan:
    labels: [Plan]
    identity: source
  lesson_file:
    labels: [LessonFile]
    identity: source
  markdown_file:
    labels: [MarkdownFile]
    identity: source
  constraint:
    labels: [HandoffRecord, Constraint]
    identity: source
  open_question:
    description: Blockers too.
    labels: [HandoffRecord, OpenQuestion]
    identity: source
  section:
    description: A heading with its own lines. Every line of a note is in one.
    labels: [Section]
    identity: source
  branch:
    labels: [Branch]
    identity: key
    key: [project_id, name]
  file:
    labels: [File]
    identity: key
    key: [project_id, path]
    index: [path]
  issue:
    description: Pull requests too; they share their numbers.
    labels: [Issue]
    identity: key
    key: [project_id, number]
    index: [number]
  commit:
    description: Known by its first seven digits, so that short and long forms meet.
    labels: [Commit]
    identity: key
    key: [sha]
    index: [sha]
  url:
    labels: [Url]
    identity: key
    key: [url]

relationships:
  HAS_DOCUMENT:
    to: [instructions, plan, lesson_file, markdown_file]
  HAS_RECORD:
    from: [instructions, plan, lesson_file]
    to: [constraint, open_question]
  HAS_SECTION:
    from: [handoff, adr, instructions, plan, lesson_file, markdown_file]
    to: [section]
    containment: true
  ON_BRANCH:
    from: [handoff]
    to: [branch]
  MENTIONS:
    from: &text
      [handoff, adr, instructions, plan, lesson_file,
       decision, durable_fact, next_action, failure, constraint, open_question]
    to: [file, issue, commit, url]
  SUPERSEDES:
    from: *text
    to: [constraint, durable_fact]
  RESOLVED_BY:
    from: [open_question, next_action]
    to: *text

# Parts of the regular expressions below, which use one as `(?&name)`. A list is any of its words.
patterns:
  file_type:
    [astro, bat, c, cc, cfg, cjs, clj, cmake, conf, cpp, cs, csproj, css, csv, dart, erl, ets, ex,
     exs, gif, go, gradle, graphql, h, hpp, hs, html, ini, ipynb, java, jl, jpeg, jpg, js, json,
     json5, jsonc, jsonl, jsx, kt, kts, less, lock, lua, md, mdx, mjs, ml, mod, nix, pdf, php,
     plist, png, prisma, proto, ps1, py, pyi, R, rb, Rmd, rs, rst, scala, scss, sh, sql, sqlite,
     svelte, svg, swift, tex, tf, toml, ts, tsx, txt, vue, wasm, webp, xml, yaml, yml, zig]
  file_without_type: [Dockerfile, Makefile, .gitignore, .dockerignore]
  root: '(?:~?/)?'
  route_folder: '[(\[][\w.-]+[)\]]/'  # `[id]/` and `(admin)/`
  folder: '[\w\p{Latin}.@+-]+/(?&route_folder)*'
  file_stem: '[\w\p{Latin}][\w\p{Latin}.+-]*|\.[\w-][\w.-]*'
  file_name: '(?&file_stem)\.(?&file_type)|(?&file_without_type)'
  bare_path: '(?&root)(?&folder)*(?&file_name)'
  # In backticks or a link, a path with a folder may have any letters and any file type.
  quote_start: '`|\]\('
  quote_end: '[`)]'
  any_folder: '[\pL\pN_.@+\[\]()-]+/'
  any_file_name: '[\pL\pN_.+\[\]-]*\.[a-z][a-z0-9]{0,7}'
  line_or_anchor: '[:#][^`)\s]*'
  quoted_file: '(?&quote_start)(?P<quoted>(?&root)(?&any_folder)+(?&any_file_name))(?&line_or_anchor)?(?&quote_end)'
  # A path with spaces needs quotes, and must not open as a command does: `cat a/b.md`, `bin/run x.py`.
  word: '[\pL\pN_][\pL\pN_-]*'
  space: ' |%20'
  title_word: '\p{Lu}[\pL\pN_-]+(?&space)'
  spaced_folder: '(?:(?&word)(?&space))*(?&any_folder)'
  first_folder: '(?&root)(?&any_folder)|(?&title_word)+\p{Lu}(?&any_folder)'
  last_word: '[\pL\pN_.+-]+\.(?&file_type)'
  spaced_in_folder: '(?&first_folder)(?&spaced_folder)*(?:(?&word)(?&space))*(?&last_word)'
  spaced_path: '(?&spaced_in_folder)|(?&title_word)(?:(?&word)(?&space)){0,2}(?&last_word)'
  spaced_file: '(?:[`"]|\]\(<?)(?P<spaced>(?&spaced_path))(?&line_or_anchor)?[`">)]'
  command_start: '[`"](?:\./|[\w./~-]*\b(?:bin|scripts?)/)[\w-]+ '
  bare_file: '(?P<bare>(?&bare_path))\b(?P<more>[(/-]|\.\w)?'
  # These only look like files: `node.js`, `response.json`.
  any_url: '[a-z]+://[^\s<>`]+'
  glob_or_variable: '(?:[*}>][./]|\$\w)[\w./-]*'
  library: [node, next, nuxt, nest, vue, react, d3, three, chart, express]
  object: [self, this, res, resp, response, req, request]
  attribute: [json, lock, c, h, ts, sql, html, mod]
  not_a_file: '(?&library)\.js|docs\.rs|(?&object)\.(?&attribute)'

  numbered_thing: [step, session, sessione, item, task, entry, option, attempt, rule, phase, round, priority]
  numbered_or_coloured: '(?&numbered_thing)|s[0-9]+|colou?r|background|fill'
  not_an_issue: '\b(?&numbered_or_coloured)s?[*:]* ?#[0-9]+(?:, ?#[0-9]+)*'
  issue_word: [issue, pr, pull request]
  issue_start: '(?:^|[\s(\[*,（])#|\b(?&issue_word)[ -]?#?'

  hexadecimal_secret: '(?i:token|key|secret|password)[\s:=`*"'']+[0-9a-f]+'
  commit_start: '^|[\s`(\[@*：（]|(?i:commit|head)[/:=]|\.\.'
  commit_digits: '([0-9a-f]{7})(?:[0-9a-f]{33}|[0-9a-f]{0,5})'

  url_brackets: '\([\w.-]+\)'
  url_piece: '[^\s<>`"''()\[\]|，。）]|(?&url_brackets)'
  url_end: '[^\s<>`"''()\[\]|，。）.,;:!?*_]|(?&url_brackets)'

  # `Supersedes:` opens a line or a sentence, with any markers and emphasis. `Not done:` does not.
  opening: '(?m:^)[ \t>#|*_+-]*(?:[0-9]+[.)] [*_]*)?(?:\[[xX]\] [*_]*)?|(?:[.;—–] +|\(|。)[*_]*'
  colon: '[*_]*[:：][*_]*[ \t]*'
  and: '[ \t]*(?:[,;&]|,? and )[ \t]*|\n +- '
  # Only these three forms cite a record, so `Done: shipped the parser` is mere prose.
  place: '(?i:\.(?:md|mdc|markdown|cursorrules))(?:@[^\s:`]+)?:[0-9]+\b'
  short_id: 'r-[0-9a-f]{8}\b'
  quotation: '"[^"\n]+(?:\n[^"\n]+)?"|[“„][^“”"\n]+(?:\n[^“”"\n]+)?[”“]|「[^」\n]+」'
  citation: '((?&quotation))|`([^`\n]*(?&place)|(?&short_id))`|\[?([^\s`"\[(,;]*(?&place)|(?&short_id))'
  citations: '(?&citation)(?:(?&and)(?&citation))*'

rules:
  document:
    section:
      node: section
      props:
        text: section.text
        headings: section.headings
        role: section.role
      edge: HAS_SECTION
      # On the edge, so that the revisions of a file share a section that has only moved.
      edge_props:
        source_line_start: section.line_start
        source_line_end: section.line_end
    handoff: {props: {day: date(metadata.date)}}
    sets:
      instructions:
        node: instructions
        edge: HAS_DOCUMENT
        props: &document {name: handoff.title, source_file: handoff.path, date: metadata.date}
      plans:
        node: plan
        edge: HAS_DOCUMENT
        props: *document
      lesson_files: {node: lesson_file, edge: HAS_DOCUMENT, props: *document}
      remembered: {node: lesson_file, edge: HAS_DOCUMENT, props: *document}
      other_markdown: {node: markdown_file, edge: HAS_DOCUMENT, props: *document}
    examples:
      - markdown: "Date: 2026-03-02\n\n## Decisions\n- Use SQLite."
        gives: [{day: '2026-03-02'}, {headings: []}, {role: decision, edge.source_line_start: 3}]
      - file: docs/adr/0001-storage.md
        markdown: "# Storage\n## Status\nAccepted\n\nSuperseded by ADR-2"
        gives: [{name: Storage, status: superseded}, {headings: [Storage]}, {headings: [Storage, Status]}]
  failures:
    outlives_rewrite: true
    examples:
      - {markdown: "## Failures\n- The mailer timed out.", gives: [{text: The mailer timed out.}]}
  decisions:
    outlives_rewrite: true
    examples:
      - {markdown: "## Decisions\n- Use SQLite.", gives: [{text: Use SQLite.}]}
  next_actions:
    when: handoff.set != 'instructions'  # their checklists are recipes, and no work that waits
    examples:
      - {file: TODO.md, markdown: "## Backlog\n- [x] Buy flour\n- [ ] Bake", gives: [{text: Bake}]}
      - {file: AGENTS.md, markdown: "## Next Steps\n- [ ] Run the tests", gives: []}
  constraints:
    kind: record
    record_type: constraint
    outlives_rewrite: true
    node: constraint
    edge: HAS_RECORD
    examples:
      - {markdown: "## Constraints\n- No floats.", gives: [{text: No floats.}]}
  open_questions:
    kind: record
    record_type: open_question
    node: open_question
    edge: HAS_RECORD
    examples:
      - {markdown: "## Blockers\n- The bank's key is missing.", gives: [{type: open_question}]}
  branch:
    kind: metadata
    field: branch
    node: branch
    props:
      # People add a remark: `main (clean, pushed)`.
      name: coalesce(extract(value, '^[^\s,;(（]+'), value)
      project_id: coalesce(project.project_id, project.id)
    edge: ON_BRANCH
    examples:
      - {text: 'main (clean, pushed)', gives: [{name: main}]}
      - {markdown: '**Current branch:** `fix/slots`', gives: [{name: fix/slots}]}
  file_mentions:
    kind: pattern
    description: >-
      A path that ends in a file type, with or without a `:227-232` suffix. The file type is what
      tells `src/main.py` from `origin/master` and `os.path`. Outside backticks it must be a known one.
    sources: *text
    # URLs, globs, variables and commands are matched first, so that their tails are not taken for files.
    regex: '(?&any_url)|(?&glob_or_variable)|(?&command_start)|(?&quoted_file)|(?&spaced_file)|(?&bare_file)'
    when: >-
      coalesce(match.quoted, match.spaced, match.bare) != null and match.more == null
      and extract(value, '(?i)^(?&not_a_file)$') == null and len(value) <= 2000
    node: file
    props:
      path: >-
        replace(coalesce(extract(coalesce(match.quoted, match.spaced, match.bare), '^(?:\.\.?/)+(.+)'),
                         coalesce(match.quoted, match.spaced, match.bare)), '%20', ' ')
      project_id: coalesce(project.project_id, project.id)
    edge: MENTIONS
    examples:
      - text: see `src/a.py:227-232`, src/a.py:3 and ./docs/b.md.
        gives: [{path: src/a.py}, {path: docs/b.md}]
      - text: '**setup.py**, (web/App.tsx) and ~/.config/x.toml'
        gives: [{path: setup.py}, {path: web/App.tsx}, {path: ~/.config/x.toml}]
      - text: '`Dockerfile` and .github/workflows/ci.yml'
        gives: [{path: Dockerfile}, {path: .github/workflows/ci.yml}]
      - text: '`app/[id]/page.tsx`, app/(auth)/route.ts, `bot/.env`'
        gives: [{path: 'app/[id]/page.tsx'}, {path: app/(auth)/route.ts}, {path: bot/.env}]
      - text: docs/Übersicht.md, `docs/方案.md`
        gives: [{path: docs/Übersicht.md}, {path: docs/方案.md}]
      - text: '[it](../../lib/a.log) and `lib/a.log:7`'
        gives: [{path: lib/a.log}]
      - text: '`docs/My Notes/plan v2.md:7`, `Release Notes.md` and "Site Plans/a b.txt"'
        gives: [{path: docs/My Notes/plan v2.md}, {path: Release Notes.md}, {path: Site Plans/a b.txt}]
      - text: '[it](<docs/our plan.md>) and [it](docs/our%20plan.md#top)'
        gives: [{path: docs/our plan.md}]
      - text: '`cat a/b.md`, `.venv/bin/python c/d.py`, `./run e.py`, `f/g.sh h/i.py`, `j/k --l m.py`'
        gives: [{path: a/b.md}, {path: c/d.py}, {path: e.py}, {path: f/g.sh}, {path: h/i.py}, {path: m.py}]
      - text: '`M NOTES.md` and "Run it on spec/a.json"'
        gives: [{path: NOTES.md}, {path: spec/a.json}]
      - {text: '`origin/master`, and/or, os.path, e.g. v1.2.3, Node.js, `res.json()`, `*.py`', gives: []}
      - {text: 'self.lock, docs.rs, `release/v1.2`, https://example.org/a/b.py', gives: []}
  issue_mentions:
    kind: pattern
    description: "`#21`, `issue 21` or `PR 21`, but not `step #2`, `colour #333` or `Issue 1:`."
    sources: *text
    regex: '(?i)(?&not_an_issue)|\bissue [0-9]:|(?&issue_start)(?P<number>[1-9][0-9]{0,4})\b'
    group: number
    when: int(value) != null
    node: issue
    props:
      number: int(value)
      project_id: coalesce(project.project_id, project.id)
    edge: MENTIONS
    examples:
      - {text: '#21, (#7), PR 8 and issue #9', gives: [{number: 21}, {number: 7}, {number: 8}, {number: 9}]}
      - {text: 'step #2, Sessione: #3, colour #123abc, a#4', gives: []}
      - {text: 'colour #333, next-step #1,#3, Issue 1: x', gives: []}
  commit_mentions:
    kind: pattern
    description: 7 to 12, or 40, hexadecimal digits, with a letter and a digit among them.
    sources: *text
    # A secret is matched first, so that it is not taken for a commit.
    regex: '(?&hexadecimal_secret)|(?&commit_start)((?&commit_digits))\b(?P<more>[-/]|\.\w)?'
    group: 2
    when: >-
      match.more == null and value != 'ed25519'
      and extract(match.1, '[a-f]') != null and extract(match.1, '[0-9]') != null
    node: commit
    props:
      sha: value
    edge: MENTIONS
    examples:
      - text: '`f578ef2`, f578ef2aa91b and 0353a0d..9c8959f'
        gives: [{sha: f578ef2}, {sha: 0353a0d}, {sha: 9c8959f}]
      - text: '**a1b2c3d**, commit:c1b2c3d, HEAD：0f32c52'
        gives: [{sha: a1b2c3d}, {sha: c1b2c3d}, {sha: 0f32c52}]
      - {text: '1234567, defaced, ed25519 and 123e4567-e89b-12d3-a456-426614174000', gives: []}
      - {text: 'token: `9f86d081`', gives: []}
  url_mentions:
    kind: pattern
    description: A URL with a user name or password is left out.
    sources: *text
    regex: 'https?://(?&url_piece)*(?&url_end)'
    when: extract(value, '^https?://[^/]*@') == null
    node: url
    props:
      url: value
    edge: MENTIONS
    examples:
      - text: '[it](https://example.org/a/b.py), then http://example.org/x?y=1.'
        gives: [{url: 'https://example.org/a/b.py'}, {url: 'http://example.org/x?y=1'}]
      - {text: '(https://example.org/Foo_(bar))', gives: [{url: 'https://example.org/Foo_(bar)'}]}
      - {text: 'https://me:pw@example.org/repo', gives: []}

  # What a note or an ADR says of another record. These edges are `stated`; those of AI rules have
  # a `confidence` instead.
  stated_supersedes:
    kind: pattern
    description: "`Supersedes:` with a record's place, its short id or a quotation."
    sources: *text
    innermost: true
    skip: [code_blocks]
    regex: '(?&opening)(?i:supersedes)(?&colon)(?P<cited>(?&citations))'
    group: cited
    # An ADR that was never adopted changes nothing. One that gives no status counts as adopted.
    when: >-
      document.set != 'adrs'
      or coalesce(metadata.status, 'accepted') in ['accepted', 'amended', 'deprecated', 'superseded']
    ref: extract_all(value, '(?&citation)')
    to: [decision, constraint, durable_fact]
    citations: true
    edge: SUPERSEDES
    edge_props: &stated {stated: 'true', source_line: match.line}
    examples:
      - text: 'Move to Postgres. **Supersedes:** `HANDOFF-001.md:20`, r-0a1b2c3d and "Use SQLite"'
        gives: [{ref: 'HANDOFF-001.md:20'}, {ref: r-0a1b2c3d}, {ref: '"Use SQLite"', edge.stated: true}]
      - {text: 'Supersedes: the old plan', gives: []}
      - {markdown: "```\nSupersedes: r-0a1b2c3d\n```", gives: []}
  stated_resolves:
    kind: pattern
    description: "`Resolves:` or `Done:`, likewise."
    sources: *text
    innermost: true
    skip: [code_blocks]
    regex: '(?&opening)(?i:resolves|done)(?&colon)(?P<cited>(?&citations))'
    group: cited
    ref: extract_all(value, '(?&citation)')
    to: [failure, open_question, next_action]
    citations: true
    direction: incoming
    edge: RESOLVED_BY
    edge_props: *stated
    examples:
      - {text: '- [x] Done: HANDOFF-003.md:31', gives: [{ref: 'HANDOFF-003.md:31'}]}
      - {text: 'Not done: HANDOFF-003.md:31', gives: []}
      - {text: 'Done: shipped the parser', gives: []}
  note_supersedes_adr:
    kind: pattern
    sources: *text
    innermost: true
    skip: [code_blocks]
    regex: '(?i)(?&opening)super[sc]edes(?&colon)[\[`]*(?P<adrs>adr[-_ ]?[0-9]+\b(?:`?(?&and)`?adr[-_ ]?[0-9]+\b)*)'
    group: adrs
    when: document.set != 'adrs'
    ref: extract_all(regex_replace(value, '(?i)adr[-_ ]?0*([0-9])', 'ADR-\1'), 'ADR-[0-9]+')
    to: [decision]
    edge: SUPERSEDES
    edge_props: *stated
    examples:
      - {text: 'Supersedes: [ADR-0002, adr-3]', gives: [{ref: ADR-2}, {ref: ADR-3}]}
