name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # A bundle needs a C library as new as its builder's, so Linux builds on an older release.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version

      - name: Install Linux libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libgomp1 libxkbcommon-x11-0 \
            libxcb-{cursor0,icccm4,keysyms1,image0,randr0,render-util0,shape0,xkb1} \
            strace xdotool xvfb
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y
      - name: Install OpenMP, which LightGBM needs
        if: runner.os == 'macOS'
        run: brew install libomp

      - name: Test
        run: python start.py test

      - name: Build
        run: python -m installers

      - name: Check the installed package
        if: runner.os == 'Linux'
        run: sudo "$(command -v python)" -m installers.linux.check dist/*.deb
      - name: Plan a week with the bundle
        if: runner.os != 'Linux'
        run: python -m installers.smoke

      - uses: actions/upload-artifact@v6
        with:
          name: daypart-${{ runner.os }}
          path: dist/*
          if-no-files-found: error
