name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv sync --all-extras
      - run: uv run ruff check . && uv run ruff format --check . && uv run mypy && uv run lint-imports
      - run: uv run python .ci/check_wheels.py

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      CI: ""  # the public test data is not here, so the tests that need it may skip
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
      - name: OpenGL and a display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xdotool xclip libgl1 libegl1 libgl1-mesa-dri fonts-noto-cjk ffmpeg espeak-ng glslang-tools pulseaudio pulseaudio-utils
          Xvfb :99 -screen 0 1280x720x24 -nolisten tcp >/dev/null 2>&1 &
      - name: OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v2
      - run: uv sync --extra ship
      - name: A cold start, and a picture
        run: uv run python .ci/check_cold_start.py
      - name: All tests
        if: runner.os == 'Linux'
        run: uv run pytest
      - name: The tests that need no X server
        if: runner.os != 'Linux'
        run: uv run pytest @.ci/portable_tests.txt
      - name: A shipped game
        run: uv run python .ci/check_build.py
        env:
          DISPLAY: ":99"
