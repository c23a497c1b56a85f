# yaml-language-server: $schema=schemas/model.schema.json
version: 1
description: The default model, and architecture decision records. Each is an `Adr` with one decision.
extends: default

documents:
  adrs:
    description: Architecture decision records, as Nygard, MADR, adr-tools and log4brains lay them out.
    include:
      ['**/adr-[0-9]*', '**/adr[0-9]*', '**/adr/**/[0-9]*', '**/adrs/**/[0-9]*',
       '**/decisions/**/[0-9]*', '**/*-decisions/**/[0-9]*',
       '**/*decision-record/**/[0-9]*', '**/*decision-records/**/[0-9]*',
       '**/.adr/**/[0-9]*', '**/.adrs/**/[0-9]*', '**/.decisions/**/[0-9]*']
    hidden: true
    folder_in: .adr-dir
    exclude:
      ['**/*[0-9]-template.md', '**/*adr-template.md', '**/vendor/**', '**/third_party/**',
       '**/*fixtures/**', '**/testdata/**', '**/*tests/**']
    vocabulary: own

headings:
  decision: {names: [Decision, Decisions, Decision Outcome], in: [adrs], unit: document}

# A decision is closed by its own status ...
records:
  decision: {status_from: status}

metadata:
  status:
    in: [adrs]
    aliases: [State, Current status, Decision status, ADR status]
    from: [frontmatter, header, table, section]
    one_of:
      proposed: [draft, pending, in review, under review, in discussion, under discussion, open, rfc, wip]
      on hold: [deferred, postponed]
      accepted: [approved, adopted, active, agreed, decided, final, implemented, partially implemented]
      amended:
        [partially superseded, partly superseded, mostly superseded, partially superceded,
         partially replaced, partially deprecated, partially reverted, deprecated in part, extended,
         replaced * in part, superceded * in part, superseded * in part, superseded * partially,
         superseded * partial, superseded * partly, superseded * §, superseded * section, superseded * except]
      rejected: [declined]
      withdrawn: [abandoned, cancelled, canceled]
      deprecated: [obsolete, obsoleted, outdated, retired, archived, moot, no longer]
      reverted: [reversed, revoked, rescinded, overturned, rolled back]
      superseded: [superceded, replaced]
    stages: [proposed, on hold, accepted, rejected, withdrawn, deprecated, reverted, superseded]

# ... or by a sentence about the whole of it. One about a part amends it, and it still holds.
rules:
  adr_supersedes:
    <<: &sentence
      kind: pattern
      over: sentences
      sources: [adr, decision]
      innermost: true
      group: adrs
      ref: &in_this_log within(regex_replace(document.path, '(?&adr_log)', '\1'), extract_all(value, '(?i)(?&adr)'))
      to: [decision]
      edge_props: {stated: 'true', source_line: match.line}
    regex: &newer_says '(?i)(?&this_adr)(?&replaces)(?&adrs)'
    when: >-
      extract(match.0, '(?&in_part)|(?&adr_section)') == null and match.unsure == null
      and coalesce(metadata.status, 'accepted') in ['accepted', 'amended', 'deprecated', 'superseded']
      and extract(sentence.section, '(?i)option|alternative') == null
    edge: SUPERSEDES
    examples:
      - {file: adr/0003-c.md, text: 'Supersedes [A](0001-a.md) and ADR-02.', gives: [{ref: /adr/0001-a.md}, {ref: adr/2}]}
      - {file: adr/0002-b.md, markdown: "Status: Proposed\nSupersedes: ADR-1", gives: []}
      - {file: adr/0002-b.md, text: 'Supersedes [A](0001-a.md#retries)', gives: []}
  adr_amends:
    <<: *sentence
    regex: *newer_says
    when: >-
      extract(match.0, '(?&in_part)|(?&adr_section)') != null
      and coalesce(metadata.status, 'accepted') in ['accepted', 'amended', 'deprecated', 'superseded']
    edge: AMENDS
    examples:
      - {file: adr/0002-b.md, text: 'This ADR supersedes ADR-1 in part.', gives: [{ref: adr/1}]}
      - {file: adr/0002-b.md, text: 'Supersedes [A](0001-a.md#retries)', gives: [{ref: /adr/0001-a.md}]}
      - {file: adr/0002-b.md, text: 'Supersedes [A](0001-a.md#1-use-a)', gives: []}
  adr_superseded_by:
    <<: *sentence
    regex: '(?i)(?&this_adr)(?&replaced_by)(?&adrs)'
    # Further down in an ADR that still holds, it speaks of one paragraph.
    when: >-
      extract(match.0, '(?&in_part)') == null and match.unsure == null and metadata.status != 'amended'
      and (metadata.status == 'superseded' or 'this adr' in lower(match.0)
           or lower(sentence.section) in ['', 'status', 'links', 'superseded by'])
    edge: SUPERSEDES
    direction: incoming
    examples:
      - {file: adr/0001-a.md, markdown: 'Status: superseded by ADR 2', gives: [{ref: adr/2}]}
  adr_amended_by:
    <<: *sentence
    regex: '(?i)(?:(?&this_adr)|(?&this_part))(?&replaced_by)(?&adrs)'
    when: extract(match.0, '(?&in_part)') != null or metadata.status == 'amended'
    edge: AMENDS
    direction: incoming
    examples:
      - {file: adr/0001-a.md, text: 'Partly superseded by ADR 2', gives: [{ref: adr/2}]}
  adr_requires:
    kind: pattern
    over: sentences
    sources: [adr]
    regex: '(?i)(?&this_adr)(?:requires|depends[ _-]on)(?&adrs)'
    group: adrs
    ref: *in_this_log
    to: [adr]
    edge: REQUIRES
    examples:
      - {file: adr/0020-a.md, text: 'Requires: [ADR-0007, ADR-0012]', gives: [{ref: adr/7}, {ref: adr/12}]}

  document:
    sets:
      adrs:
        node: adr
        edge: HAS_DOCUMENT
        props:
          name: document.title
          source_file: document.path
          date: metadata.date
          day: date(metadata.date)
          status: metadata.status
  decisions:
    when: document.set != 'adrs' or extract(document.stem, '(?&adr_companion)') == null
    props: {status: "if(document.set == 'adrs', metadata.status, null)"}
    examples:
      - {markdown: "## Decisions\n- Use SQLite.", gives: [{text: Use SQLite., status: null}]}
      - file: docs/adr-0001-storage.md
        markdown: &adr "# Storage\nStatus: Accepted (in part)\n## Decision\n- Use SQLite.\n- Back it up."
        gives: [{status: accepted}]
      - {file: docs/adr-0001-implementation.md, markdown: *adr, gives: []}

nodes:
  adr:
    labels: [Adr]
    identity: source
    known_as: &names  # `0007-storage`; `docs/adr/7` to its own log; `ADR-7` to the project's notes
      - if(document.set == 'adrs', document.stem, null)
      - if(document.set == 'adrs', concat(regex_replace(document.path, '(?&adr_log)', '\1'), extract(document.stem, '(?&adr_number)')), null)
      - if(document.set == 'adrs', concat('ADR-', extract(document.stem, '(?&adr_number)')), null)
    unique: concat(regex_replace(document.path, '(?&adr_file)', ''), 'ADR-', extract(document.stem, '(?&adr_number)'))
  decision:
    known_as: *names

relationships:
  HAS_DOCUMENT: {from: [project], to: [adr], containment: true}
  HAS_RECORD: {from: [adr]}
  REQUIRES: {from: [adr], to: [adr]}
  SUPERSEDES: {from: [adr], to: [adr]}
  AMENDS:
    description: Changes, or supersedes in part. What it ends at still holds.
    from: [adr, decision]
    to: [adr, decision]

patterns:
  # The words. A model that extends this one adds its own under the same names.
  adr_noun: [adr, decision, record, document]
  adr_preamble: [accepted, approved, 'on ', 'note:', 'update:']
  adr_adverb: [is, was, has been, now, also, hereby, fully, partially, partly, in part]
  adr_active: [supersedes, supercedes, superseding, replaces, obsoletes, deprecates, reverts, reverses, amends]
  adr_passive: [superseded, superceded, replaced, obsoleted, amended]
  adr_filler: [and, the, our, earlier, previous, decision, decisions, adr, adrs, in, of]
  adr_part: [in part, part, parts, partly, partial, partially, section, sections, only, but only,
             except, for, amends, amended]
  adr_log_folder: [adr, adrs, decisions, decision-record, decision-records]
  adr_status_folder: [archive, archived, old, accepted, proposed, draft, drafts, rejected, deprecated, superseded]
  adr_companion_word: [implementation, guide, plan, notes, appendix]

  # `Accepted. This ADR | partly supersedes | ADR-1 and ADR-2`
  this_adr: '^(?:[^\pL\pN“"/]|[0-9]{4}-[0-9-]+|status\W+|(?&adr_preamble))*(?:it |this (?:(?&adr_noun) )?)?'
  this_part: '^(?:this|these) [^<0-9]*'
  replaces: '(?:(?&adr_adverb)[ _-]|(?&adr_active) and )*(?&adr_active)(?:[ (_-]+(?&adr_adverb)\)?| ?(?&in_part)[^<]{0,20}? (?:of|in))?'
  replaced_by: '(?:(?&adr_adverb)[ _-])*(?&adr_passive)(?:(?&in_part)|[ ()0-9_-]|on)*by'
  adrs: '(?P<adrs>(?:(?:[ ,;:=&/\["''“”]|(?&adr_filler) )*(?&adr))+)(?:\W*(?&in_part)|(?P<unsure>\?|\.[0-9]| ?[0-9]+ \pL))?'
  in_part: '(?i)(?:^|[ (])(?&adr_part)(?:\b|_)|[_-]in[_-]part|§|[''’]s '

  # An ADR in a sentence, perhaps with its title in brackets.
  adr: '(?:(?&adr_by_link)|(?&adr_by_url)|(?&adr_by_date)|(?&adr_by_number)|(?&adr_in_list))(?:\.md)?(?: \([^)]*\))?'
  adr_by_link: '<(/[^>#]+?)(?:\.html)?(?:#[^>]*)?>'
  adr_section: '</[^>#]+#\pL[^>0-9]*>'  # a title's anchor has the ADR's number
  adr_by_url: '<[^>]+/([^/>.#]*[0-9]-[^/>.#]+)[^>]*>'
  adr_by_date: '\b([0-9]{4}-?[0-9]{2}-?[0-9]{2}-[\w-]+)'  # 20260105-storage
  adr_by_number: '(?:\badrs?[\p{Pd}_ #]*0*|\b0+)([0-9]{1,5})\b(?:-[a-z][\w-]*)?'  # ADR-7, 0007-storage
  adr_in_list: '\b([0-9]{1,4})(?:[,;\]"'']| and |\.?$)'  # [7, 8]

  # An ADR's path. A date is no number, and a companion, such as `adr-7-guide`, has none of its own.
  adr_companion: '(?i)^(?:adr[-_ ]?)?[0-9]+-(?&adr_companion_word)$'
  adr_number: '(?&adr_companion)|^[0-9]{4}-[0-9]{2}-[0-9]{2}|^(?i:adr[-_ ]?)?0*([0-9]{1,5})(?:[^0-9a-z]|$)'
  adr_file: '(?i)(?:\b(?&adr_status_folder)/)*[^/]+$'
  adr_log: '(?i)^(.*\b(?&adr_log_folder)/).*|(?&adr_file)'
