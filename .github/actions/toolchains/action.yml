name: Toolchains
description: Installs Rust and Python, and the other toolchains that a job asks for.

inputs:
  python:
    description: The version of Python.
    default: "3.15"
  node:
    description: Whether to install Node.js.
    default: "false"
  java:
    description: Whether to install Java and Maven.
    default: "false"

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt
        rustup default 1.100
    - uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python }}
    - if: inputs.node == 'true'
      uses: actions/setup-node@v7
      with:
        node-version: 26
        package-manager-cache: false
    - if: inputs.java == 'true'
      uses: actions/setup-java@v6
      with:
        distribution: temurin
        java-version: 25
    # The runner's own Maven, of whatever version, fetches ours.
    - if: inputs.java == 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        VERSION: 3.10.3
      run: |
        mvn --batch-mode --quiet dependency:copy -DoutputDirectory=. \
          -Dartifact="org.apache.maven:apache-maven:$VERSION:tar.gz:bin"
        tar xzf "apache-maven-$VERSION-bin.tar.gz"
        echo "$PWD/apache-maven-$VERSION/bin" >>"$GITHUB_PATH"
