#!/usr/bin/env bash
# The real clients and the protocol's conformance suite, at the versions that docs/clients.md names.
set -euo pipefail
packages="@anthropic-ai/claude-code@2.1.358 opencode-ai@1.19.5 @modelcontextprotocol/conformance@0.1.16"
packages+=" @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102"
folder="$CI_TOOLS/clients"
if [ "$(cat "$folder/.packages" 2>/dev/null)" != "$packages" ]; then
    mkdir -p "$folder"
    # shellcheck disable=SC2086
    npm install --silent --prefix "$folder" $packages
    echo "$packages" >"$folder/.packages"
fi
for program in claude opencode codex gemini copilot conformance; do
    ln -sf "$folder/node_modules/.bin/$program" "$CI_TOOLS/bin/$program"
done
