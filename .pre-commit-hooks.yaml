- id: lore
  name: lore records
  description: Gather a decision's trailers into one block with an id. Plain messages pass.
  entry: lore validate --fix --commit-msg-file
  language: python
  stages: [commit-msg]
  # A top-level `files:` would skip the hook, and pre-commit hides the warnings of one that passes.
  always_run: true
  verbose: true
- id: lore-check
  name: lore checks
  description: Stop a commit whose added lines break a rule in the project's memory.
  entry: lore check --staged
  language: python
  pass_filenames: false
  stages: [pre-commit]
  always_run: true
  verbose: true
