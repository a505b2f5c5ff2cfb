#!/usr/bin/env bash
# The steps of action.yml, whose inputs come as variables. Each step runs, whatever the others say.
set -u
failed=0

step() {
    echo "::group::coderec $1"
    # The runner obeys commands in a step's output, which quotes the repository.
    local token code
    token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
    echo "::stop-commands::$token"
    coderec "$@" --sot "$SOURCE" 2>&1
    code=$?
    # Standard error says if results were left out of the log.
    if [ -n "$SARIF" ] && [ $code != 2 ] && [ $code != 3 ]; then
        mkdir -p "$SARIF" && { coderec "$@" --sot "$SOURCE" --format sarif > "$SARIF/$1.sarif"; } 2>&1
    fi
    echo "::$token::"
    echo "::endgroup::"
    # 3 says that there was nothing to check.
    if [ $code != 0 ] && [ $code != 3 ]; then
        echo "::error::coderec $1 ended with $code"
        failed=1
    fi
}

if [ -n "$CHECK" ]; then
    read -ra words <<< "${CHECK#all}"
    step check ${words[@]+"${words[@]}"}
fi
[ -z "$SINCE" ] || step findings --since "$SINCE" --fail-on "$FAIL_ON"
[ -z "$CID" ] || step verify --cid "$CID"
exit $failed
