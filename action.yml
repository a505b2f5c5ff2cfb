name: coderec
description: Fails on documents that contradict the source, on new findings, and on a CID that no longer holds.
inputs:
  path:
    description: The source root.
    default: .
  check:
    description: The gates of `coderec check` and its flags, `all`, or nothing to skip it.
    default: all
  since:
    description: Report the findings added since the merge base with this commit, or nothing to skip them. It needs a checkout with `fetch-depth` 0.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The least severity of a new finding that fails.
    default: medium
  cid:
    description: The folder of a CID to verify, or nothing to skip that.
    default: ""
  sarif:
    description: A folder in which to leave a SARIF file for each of the three.
    default: ""
runs:
  using: composite
  steps:
    - id: build
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/coderec/bin" >> "$GITHUB_PATH"
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/coderec
        key: coderec-${{ runner.os }}-${{ runner.arch }}-${{ steps.build.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Not from the workspace, whose cargo config could name a program.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path crates/coderec --root "$RUNNER_TEMP/coderec"
    # `actions/cache` would save only at the end of a job that passed, and the next step exists to fail jobs.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/coderec
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        SOURCE: ${{ inputs.path }}
        CHECK: ${{ inputs.check }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        CID: ${{ inputs.cid }}
        SARIF: ${{ inputs.sarif }}
