# Each hook reads the whole tree. pre-commit builds the wheel, so Rust must be installed.
- id: coderec-check
  name: documents agree with the source
  entry: coderec check
  language: python
  pass_filenames: false
  always_run: true
- id: coderec-findings
  name: no new findings
  entry: coderec findings
  args: [--since, HEAD, --fail-on, medium]
  language: python
  pass_filenames: false
  always_run: true
- id: coderec-verify
  name: the CID still holds
  entry: coderec verify
  language: python
  pass_filenames: false
  always_run: true
