# yaml-language-server: $schema=schemas/model.schema.json
version: 1
description: A project, its documents and their sections.
write: enrich

metadata:
  title: {}

nodes:
  project:
    labels: [Project]
    identity: source
  document:
    labels: [Document]
    identity: source
  section:
    description: A heading with its own lines. Every line of a document is in one.
    labels: [Section]
    identity: source

relationships:
  HAS_DOCUMENT: {from: [project], to: [document], containment: true}
  HAS_SECTION: {from: [document], to: [section], containment: true}

record_props:
  type: record.type
  text: record.text
  source_file: document.path
  source_section: record.section
  source_line_start: record.line_start
  source_line_end: record.line_end

rules:
  document:
    kind: document
    project:
      node: project
      props: {project_id: project.project_id}
    document:
      node: document
      edge: HAS_DOCUMENT
      props: {path: document.path, title: document.title}
    section:
      node: section
      props: {text: section.text, headings: section.headings}
      edge: HAS_SECTION
      edge_props: {source_line_start: section.line_start, source_line_end: section.line_end}
