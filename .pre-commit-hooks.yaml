# Each hook reads the whole tree. pre-commit builds the wheel, so Rust must be installed.
# pre-commit hides unstaged edits but not untracked files, and takes any exit code other than 0 for a failure.
# The flags for that are in `entry`, where a user's `args` do not replace them.
- id: coderec-check
  name: documents agree with the source
  entry: coderec check --tracked-only --allow-empty
  language: python
  pass_filenames: false
  always_run: true
- id: coderec-findings
  name: no new findings
  entry: coderec findings --tracked-only --allow-empty
  args: [--since, HEAD, --fail-on, medium]
  language: python
  pass_filenames: false
  always_run: true
- id: coderec-verify
  name: the CID still holds
  entry: coderec verify --tracked-only
  language: python
  pass_filenames: false
  always_run: true
