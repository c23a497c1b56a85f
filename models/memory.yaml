# yaml-language-server: $schema=schemas/model.schema.json
version: 1
description: >-
  The default model with constraints, open questions, branches, and the files, issues, commits
  and URLs that records and whole documents mention.
extends: default

metadata:
  branch:
    aliases: [git_branch, Current branch, Working branch, Ramo, Rama, Branche, 分支, ブランチ, 브랜치]

nodes:
  constraint:
    labels: [HandoffRecord, Constraint]
    identity: source
  open_question:
    description: Blockers too.
    labels: [HandoffRecord, OpenQuestion]
    identity: source
  branch:
    labels: [Branch]
    identity: key
    key: [project_id, name]
  file:
    labels: [File]
    identity: key
    key: [path]
  issue:
    description: Pull requests too; they share their numbers.
    labels: [Issue]
    identity: key
    key: [project_id, number]
  commit:
    description: Known by its first seven digits, so that short and long forms meet.
    labels: [Commit]
    identity: key
    key: [sha]
  url:
    labels: [Url]
    identity: key
    key: [url]

relationships:
  HAS_RECORD:
    to: [constraint, open_question]
  ON_BRANCH:
    from: [handoff]
    to: [branch]
  MENTIONS:
    from: &text [handoff, decision, durable_fact, next_action, failure, constraint, open_question]
    to: [file, issue, commit, url]

rules:
  constraints:
    kind: record
    record_type: constraint
    node: constraint
    edge: HAS_RECORD
  open_questions:
    kind: record
    record_type: open_question
    node: open_question
    edge: HAS_RECORD
  branch:
    kind: metadata
    field: branch
    node: branch
    props:
      # People add a remark: `main (clean, pushed)`.
      name: coalesce(extract(value, '^[^\s,;(（]+'), value)
      project_id: coalesce(project.project_id, project.id)
    edge: ON_BRANCH
  file_mentions:
    kind: pattern
    description: >-
      A path that ends in a file type, with or without a `:227-232` suffix. The file type is what
      tells `src/main.py` from `origin/master` and `os.path`. Outside backticks it must be a known one.
    sources: *text
    # The first line uses up URLs, globs and variables, so that their tails are not taken for files.
    regex: "[a-z]+://[^\\s<>`]+|(?:[*}>][./]|\\$\\w)[\\w./-]*|\
      (?:`|\\]\\()(?P<quoted>(?:~?/)?(?:[\\pL\\pN_.@+\\[\\]()-]+/)+[\\pL\\pN_.+\\[\\]-]*\\.[a-z][a-z0-9]{0,7})\
      (?:[:#][^`)\\s]*)?[`)]|\
      (?P<bare>(?:~?/)?(?:[\\w\\p{Latin}.@+-]+/(?:[(\\[][\\w.-]+[)\\]]/)*)*\
      (?:(?:[\\w\\p{Latin}][\\w\\p{Latin}.+-]*|\\.[\\w-][\\w.-]*)\\.(?:\
      astro|bat|c|cc|cfg|cjs|clj|cmake|conf|cpp|cs|csproj|css|csv|dart|erl|ets|ex|exs|gif|go|gradle|\
      graphql|h|hpp|hs|html|ini|ipynb|java|jl|jpeg|jpg|js|json|json5|jsonc|jsonl|jsx|kt|kts|less|lock|\
      lua|md|mdx|mjs|ml|mod|nix|pdf|php|plist|png|prisma|proto|ps1|py|pyi|R|rb|Rmd|rs|rst|scala|scss|\
      sh|sql|sqlite|svelte|svg|swift|tex|tf|toml|ts|tsx|txt|vue|wasm|webp|xml|yaml|yml|zig)|\
      Dockerfile|Makefile|\\.gitignore|\\.dockerignore))\\b(?P<more>[(/-]|\\.\\w)?"
    when: >-
      coalesce(match.quoted, match.bare) != null and match.more == null
      and extract(value, '(?i)^(?:(?:node|next|nuxt|nest|vue|react|d3|three|chart|express)\.js|docs\.rs|(?:self|this|res|resp|response|req|request)\.(?:json|lock|c|h|ts|sql|html|mod))$') == null
    node: file
    props:
      path: >-
        coalesce(extract(coalesce(match.quoted, match.bare), '^(?:\.\.?/)+(.+)'),
                 coalesce(match.quoted, match.bare))
    edge: MENTIONS
  issue_mentions:
    kind: pattern
    description: "`#21`, `issue 21` or `PR 21`, but not `step #2`, `colour #333` or `Issue 1:`."
    sources: *text
    regex: "(?i)\\b(?:step|session|sessione|item|task|entry|option|attempt|rule|phase|round|priority|\
      s[0-9]+|colou?r|background|fill)s?[*:]* ?#[0-9]+(?:, ?#[0-9]+)*|\\bissue [0-9]:|\
      (?:(?:^|[\\s(\\[*,（])#|\\b(?:issue|pr|pull request)[ -]?#?)(?P<number>[1-9][0-9]{0,4})\\b"
    group: number
    when: int(value) != null
    node: issue
    props:
      number: int(value)
      project_id: coalesce(project.project_id, project.id)
    edge: MENTIONS
  commit_mentions:
    kind: pattern
    description: 7 to 12, or 40, hexadecimal digits, with a letter and a digit among them.
    sources: *text
    # The first line uses up a hexadecimal secret.
    regex: "(?i:token|key|secret|password)[\\s:=`*\"']+[0-9a-f]+|\
      (?:^|[\\s`(\\[@*：（]|(?i:commit|head)[/:=]|\\.\\.)\
      (([0-9a-f]{7})(?:[0-9a-f]{33}|[0-9a-f]{0,5}))\\b(?P<more>[-/]|\\.\\w)?"
    group: 2
    when: >-
      match.more == null and value != 'ed25519'
      and extract(match.1, '[a-f]') != null and extract(match.1, '[0-9]') != null
    node: commit
    props:
      sha: value
    edge: MENTIONS
  url_mentions:
    kind: pattern
    description: A URL with a user name or password is left out.
    sources: *text
    regex: "https?://(?:[^\\s<>`\"'()\\[\\]|，。）]|\\([\\w.-]+\\))*\
      (?:[^\\s<>`\"'()\\[\\]|，。）.,;:!?*_]|\\([\\w.-]+\\))"
    when: extract(value, '^https?://[^/]*@') == null
    node: url
    props:
      url: value
    edge: MENTIONS
