name: Wheels
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: auto
      - name: Predict with the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          pssp --version | grep rust
          pssp predict examples/proteins.fasta -o predictions.tsv
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist
  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist && PSSP_BUILD=pure pipx run build --wheel
      - uses: actions/upload-artifact@v4
        with:
          name: source-and-pure-wheel
          path: dist
