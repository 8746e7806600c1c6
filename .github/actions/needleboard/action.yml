name: Install Needleboard
description: Install the Needleboard that requirements.txt names.
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      with:
        python-version: "3.11"
        activate-environment: true
        # A fork's pull request can read the main branch's caches.
        enable-cache: false
    - run: uv pip install --requirement requirements.txt --build-constraint constraints.txt
      shell: bash
