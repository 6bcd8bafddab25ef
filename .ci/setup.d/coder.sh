#!/bin/sh
# What the coder tests build with: TypeScript, ESLint, and the packages of the Python scaffolds.
set -eu

node_prefix="$CI_TOOLS/typescript"
if [ ! -x "$node_prefix/node_modules/.bin/tsc" ]; then
    npm install --silent --no-audit --no-fund --prefix "$node_prefix" typescript@7 @types/node@22
fi
mkdir -p "$CI_TOOLS/bin"
ln -sf "$node_prefix/node_modules/.bin/tsc" "$CI_TOOLS/bin/tsc"

eslint_prefix="$CI_TOOLS/eslint"
if [ ! -x "$eslint_prefix/node_modules/.bin/eslint" ]; then
    npm install --silent --no-audit --no-fund --prefix "$eslint_prefix" eslint@9
fi
ln -sf "$eslint_prefix/node_modules/.bin/eslint" "$CI_TOOLS/bin/eslint"

venv="$CI_TOOLS/scaffold-venv"
if [ ! -e "$venv/ready" ]; then
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check \
        fastapi hatchling httpx2 pyjwt pytest sqlalchemy uvicorn
    touch "$venv/ready"
fi
printf '#!/bin/sh\nexec "%s/bin/python" "$@"\n' "$venv" >"$CI_TOOLS/bin/scaffold-python"
chmod +x "$CI_TOOLS/bin/scaffold-python"

# Go compiles its standard library on first use, which on a busy machine can outlast a test's time limit.
if [ -x "$CI_TOOLS/conda/bin/go" ]; then
    CGO_ENABLED=0 "$CI_TOOLS/conda/bin/go" build encoding/json net/http/httptest testing
fi
