extends: default
headings:
  next_action: {done: keep}
rules:
  next_actions: {props: {done: record.done}}
