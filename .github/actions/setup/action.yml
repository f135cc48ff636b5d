name: Set up
description: Install nox, uv, invoke and Node, and let a run have its network namespace.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version-file: .python-version
    - uses: actions/setup-node@v5
      with:
        node-version: "26"
        package-manager-cache: false
    - name: Install nox, uv and invoke
      shell: bash
      run: python -m pip install --quiet nox uv invoke
    # Ubuntu gives a user namespace no rights. The run would go on without one, and the target could reach the network.
    - name: Allow a network namespace
      shell: bash
      run: |
        sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
        unshare --user --map-root-user --net ip link set lo up
