# The word lists of search, of the comparison of wordings, and of the hooks. Words are parted by
# spaces, in lower case and without accents. The reader's words are in conventions.yaml.
# After a change, `make generated` writes words.json, which is what the program loads.

# Neither searched nor compared: English, and the commonest of other languages. No negations.
filler: >-
  a an the and or of to in on at for from by with as is are was were be been it its this that
  these those we i you they our so then than there has have had do does did again also still
  just very what why how which who il lo la le gli di del della che per con un una el los las de
  y en que des les du et une der die das und zu den ist

# These frame a question or a plan, and say nothing of its subject.
framing: >-
  about am any anything can could going he her him his how if into let like may me might much
  my now ought own please shall she should some something such their them there thing us want
  when where whether while whom whose will would your

# No sentence ends with one of these and a full stop. They are spelt as they are written.
abbreviations: vs cf ca Nr etc bzw ggf

# A sentence that opens with one of these expressions needs the sentence before it.
referring_back:
  - '(?:it|its|this|that|these|those|they|both|so|but|then|otherwise|instead|all (?:two|three|four))\b(?! (?:repo|project|session|branch))'
  - '(?:do not|don.t|never|always) \S+ (?:this|that|it|them)(?: (?:with|to|in|on|as|by)\b|\W*$)'
  - 该|这|否则|それ|これ

# Whether a commit did a step. These verbs say no more than that something is made…
building: add implement fix create make build write finish complete update support wire new next
# …and a step that opens with one of these is not done by making the thing.
not_by_building: >-
  test verify check confirm validate review run deploy publish release merge push remove delete
  document decide ask investigate monitor measure benchmark rotate revert
# A step that opens with one of these expressions is done by hand, so that no commit will say so.
by_hand:
  - '(?:(?:then|now|first|finally|manually)\W+)?(?:re-?)?(?:deploy|release|publish|tag|bump|push|merge|sign|install|run|restart|trigger|wait)\b(?![- ](?:in|up|notes?|script|strategy|conflicts?|page|button|notifications?)\b)'
  - 'rebuild\b.{0,20}\b(?:image|container|bundle)'
  - '(?:create|cut|make|open|check|review|verify|confirm)\b.{0,16}\b(?:release(?! notes| script)|tag|PR|pull request)\b'
  - '(?:check|verify|confirm|watch)\b.{0,16}\b(?:CI|deploy(?:ment)?)\b'
unfinished:  # expressions, in a commit's subject
  - '\b(?:wip|revert|start(?:ed)?|begin|partial(?:ly)?|draft|todo|plans?|prepare|scaffold|stub|hand-?off)\b'

# Whether a sentence of an addendum withdraws a step. All are expressions.
withdrawing:
  - '\b(?:no longer(?: \w+)?|not (?:needed|necessary|required)|no need|do not|don.t|done|completed?|finished|fixed|merged|shipped|landed|resolved)\b'
  - '\b(?:skip(?:ped)?|ignore|disregard|drop(?:ped)?|cancell?ed|withdrawn?|scrap(?:ped)?|abandoned|obsolete|superseded|moot|unnecessary)\b'
  - '\b(?:erledigt|entfällt|hecho|feito|fatto)\b|已完成|不再需要|取消|不要|完了|완료'
still_open: ['\b(?:not|never|yet|still|remains?|until|before|once|after|when|except|forget)\b|n.t\b']
all_steps: ['\b(?:all (?:of )?(?:the )?(?:next )?steps|(?:steps|list) (?:above|below)|the next steps)\b']

# What keeps two similar wordings apart. The lists are compared by stem.
negations: >-
  not no never without cannot avoid stop dont non mai senza nao nunca sin sem pas jamais sans
  nicht nie ohne не нет без
negating_starts: [kein, '\w+n''t$', '[不没沒無无未别勿않못없]', ない, せん, 안$]  # expressions
negating_prefixes: un in im dis non de a
retractions: >-
  remove delete drop revert undo reject abandon cancel deprecate obsolete replace instead
  rather skip disable off forbid forbidden ban except unless wrong false ~~ ❌ ✗ ✘ 🚫
opposites:
  - [pass work succeed success fix green ok, fail failure broken break broke crash red]
  - [before earlier first, after later last]
  - [more higher above increase raise max maximum, less fewer lower below decrease reduce]
  - [max maximum most, min minimum least]
  - [fast faster quick quickly, slow slower slowly]
  - [large larger big bigger long longer high, small smaller short shorter low]
  - [good better best, bad worse worst]
  - [allow accept grant, deny block refuse]
  - [include, exclude]
  - [required mandatory, optional]
  - [public, private]
  - [open, close]
  - [present found, missing absent]
  - [always all, sometimes rarely some none]
  - [up upgrade, down downgrade]
  - [new newer, old older]
# The word after one of these has a part to play: "tabs over spaces", "from staging to production".
pivots: than over instead before after from to and or
# The word after one of these says where something happened: "on the staging server".
before_a_place: on in at for under against auf im bei en sur su em

# Any error message may have these, so they count for little when two are compared.
usual_in_errors: >-
  a an the is are was be been has have do does did to of in on at for from with by as or and
  it this that no not t s can cannot could couldn doesn unable error errors err exception fatal
  fail failed failure failures warning exit code status command file files directory such found
  find module named name line test tests passed expected unexpected invalid unknown missing
  undefined type value object attribute import run call last most recent traceback os errno
  assertion assert nonetype none null npm read write open result ran ignored skipped referenceerror
  bash python python3 git cargo node build compile permission denied connection refused

# A line with one of these expressions sounds like an error.
error_cues:
  - error|exception|fail|fatal|panic|\berr\b|\bno\b|\bnot\b|n't\b|cannot|unable|denied|refused
  - invalid|unexpected|unknown|unsupported|undefined|unresolved|missing|already|locked
  - timed? ?out|too many|out of|expected|\bmust\b|错误|失败|无法

# A text with one of these expressions, or under a heading with one, warns of something.
warnings:
  - \b(?:gotcha|pitfall|trap|footgun|caveat|beware|careful|watch out|workaround|lesson|known issue)
  - \b(?:never|always|avoid|do not|don.t|must not|cannot|can.t|won.t|doesn.t|does not|silently)\b
  - \b(?:fails|(?<!0 )failed|flaky|hangs|hung|crash|breaks|broke|rejects|time[sd] out|instead of)
  - \b(?:achtung|vorsicht|niemals|cuidado|nunca|attenzione|jamais)\b|осторожно|нельзя
  - 不要|不得|禁止|不能|无法|未能|不足|注意|必须|(?<!0 )失败|できない|失敗|주의|금지|실패

# These run the program that follows them.
launchers:
  - sudo|time|env|exec|timeout \d+\w?|npx|bunx|uvx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle) exec
  - '(?:py|python[\d.]*)(?:\.exe)?(?: -[\d.]+)?(?: -m)?|node|bash|sh|(?:powershell|pwsh)(?: -File)?'

# What a command uses without naming it, by the name that a note gives it.
implied: {heredoc: '<<', pre-commit: '\bgit commit\b', pre-push: '\bgit push\b'}

# These only look. An error in their output is one that they read, and not their own.
reading_commands:
  - cd|cat|sed|head|tail|nl|less|rg|grep|awk|jq|ls|find|echo|printf|wc|sort|pwd|which|diff|tree|du|date|graphmodel
  - git (?:show|diff|log|grep|blame|status|branch)
