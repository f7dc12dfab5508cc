#!/usr/bin/env bash
# Installs what is missing, builds, and runs the unit, API, hardware, dashboard and deployment tests.
#
# Usage: tests/run.sh [CMAKE_OPTION...]     QORD_BUILD names the build folder (default: build).
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../deploy/common.sh"

build=$(realpath -m "${QORD_BUILD:-$root/build}")
install_missing build tests package deploy
# Forgets a search for cmocka that was made before it was installed.
configure "$build" -DQORD_TESTS=ON -U '*CMOCKA*' "$@"
compile "$build"

export QORD=$build/qord
failed=()
ctest --test-dir "$build" --output-on-failure --no-tests=error --timeout 300 \
    --parallel "$(nproc)" || failed+=(unit)
run_unittest tests/api || failed+=(api)
run_unittest tests/hardware || failed+=(hardware)
run_unittest tests/dashboard || failed+=(dashboard)
run_unittest tests/deploy || failed+=(deploy)

if ((${#failed[@]} > 0)); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi
echo "The unit, API, hardware, dashboard and deployment tests passed."
