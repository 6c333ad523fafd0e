#!/bin/sh
# Runs a script in ParaView's Python. Without ParaView it skips (status 77), or fails when CI=true.
if command -v pvpython >/dev/null; then
  exec pvpython "$@"
fi
echo "pvpython was not found: install python3-paraview to run this test."
[ "${CI:-}" = true ] && exit 1
exit 77
