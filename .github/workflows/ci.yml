name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pip:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # The weekly run goes without constraints, so that it meets the newest releases first.
      CONSTRAINTS: ${{ github.event_name != 'schedule' && 'constraints.txt' || '' }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version-file: tools/book/package.json
      - run: .ci/run

  binder:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Build the image as Binder does
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --constraint constraints.txt jupyter-repo2docker playwright
          "$RUNNER_TEMP/venv/bin/repo2docker" --no-run --user-name jovyan --user-id 1000 --image-name course .
      - name: Run lesson 07 in the browser
        run: |
          token=$(openssl rand -hex 32)
          docker run --detach --publish 127.0.0.1:8888:8888 --env JUPYTER_TOKEN="$token" course \
            jupyter lab --ip=0.0.0.0 --no-browser
          curl --silent --retry 30 --retry-all-errors --retry-delay 2 http://127.0.0.1:8888/api
          "$RUNNER_TEMP/venv/bin/python" tools/check_binder.py http://127.0.0.1:8888/ "$token"
      - name: Run every lesson in the image
        run: docker run course /srv/conda/envs/inverse-waves/bin/python -m pytest notebooks
