# A tag such as v1.2.3 builds and publishes. Run by hand, it only builds. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - if: github.event_name == 'push'
        run: python3 scripts/version.py check "$GITHUB_REF_NAME"

  check:
    uses: ./.github/workflows/check.yml

  audit:
    uses: ./.github/workflows/audit.yml

  wheel:
    needs: version
    strategy:
      matrix:
        python: ["3.15", "3.15t"]
        platform: &platforms
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.platform.runner }}
    env:
      TARGET: ${{ matrix.platform.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          python: ${{ matrix.python }}
      - run: pip install -r scripts/requirements/dist.txt
      - run: rustup target add "$TARGET"
      - run: python scripts/dist.py wheel --target "$TARGET"
      - name: Install the wheel and verify a delivery
        if: ${{ !endsWith(env.TARGET, 'musl') }}
        run: |
          pip install --no-index --find-links dist hookstamp
          cd tests/install/programs && python verify.py
      - uses: actions/upload-artifact@v7
        with:
          name: pypi-wheel-${{ env.TARGET }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error

  addon-and-command:
    needs: version
    strategy:
      matrix:
        platform: *platforms
    runs-on: ${{ matrix.platform.runner }}
    env:
      TARGET: ${{ matrix.platform.target }}
    steps:
      # The crates' licence files are symbolic links.
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          node: true
      - run: pip install -r scripts/requirements/dist.txt
      - run: rustup target add "$TARGET"
      - run: python scripts/dist.py addon --target "$TARGET" --out target/addons
      - name: Load the addon and verify a delivery
        if: ${{ !endsWith(env.TARGET, 'musl') }}
        run: |
          npm ci --ignore-scripts
          cp target/addons/*.node node/hookstamp.node
          node node/build.mjs --no-addon
          HOOKSTAMP_BACKEND=native node tests/install/programs/verify.cjs
      - run: python scripts/dist.py command --target "$TARGET"
      - name: Run the command, and pack it
        run: |
          cp LICENSE-* dist && cd dist
          program=hookstamp
          [[ $RUNNER_OS != Windows ]] || program=hookstamp.exe
          "./$program" --version
          tar czf "hookstamp-$TARGET.tar.gz" "$program" LICENSE-*
      - uses: actions/upload-artifact@v7
        with:
          name: addon-${{ env.TARGET }}
          path: target/addons/*.node
          if-no-files-found: error
      - uses: actions/upload-artifact@v7
        with:
          name: pypi-command-${{ env.TARGET }}
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v7
        with:
          name: asset-command-${{ env.TARGET }}
          path: dist/*.tar.gz
          if-no-files-found: error

  npm-and-sdist:
    needs: addon-and-command
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          node: true
      - uses: actions/download-artifact@v8
        with:
          pattern: addon-*
          path: target/addons
          merge-multiple: true
      - run: make wasm dist-sdist
      - run: node node/pack.mjs dist target/addons/*.node
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: dist/*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v7
        with:
          name: pypi-sdist
          path: dist/*.tar.gz
          if-no-files-found: error

  jvm-library:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-22.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: scripts/build-uniffi-library release target/uniffi-release
      - uses: actions/upload-artifact@v7
        with:
          name: jvm-${{ matrix.runner }}
          path: target/uniffi-release/jvm
          if-no-files-found: error

  jar-and-aar:
    needs: jvm-library
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
        with:
          java: true
      - uses: actions/download-artifact@v8
        with:
          pattern: jvm-*
          path: target/uniffi-release/jvm
          merge-multiple: true
      - run: make dist-kotlin
      - run: ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME make aar
      - uses: actions/upload-artifact@v7
        with:
          name: asset-kotlin
          path: dist
          if-no-files-found: error

  xcframework:
    needs: version
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: scripts/build-xcframework
      - run: swift test --skip MemoryTests
      - uses: actions/upload-artifact@v7
        with:
          name: asset-xcframework
          path: dist/*.zip
          if-no-files-found: error

  # Nothing is published until everything is built.
  ready:
    if: github.event_name == 'push'
    needs: [check, audit, wheel, npm-and-sdist, jar-and-aar, xcframework]
    runs-on: ubuntu-24.04
    steps:
      - run: echo "Publishing $GITHUB_REF_NAME"

  publish-pypi:
    needs: ready
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: pypi-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true

  publish-npm:
    needs: ready
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          pattern: npm
          path: dist
          merge-multiple: true
      - name: Publish the addons, then the package that depends on them
        run: |
          for tarball in ./dist/hookstamp-[[:alpha:]]*.tgz ./dist/hookstamp-[0-9]*.tgz; do
            npm publish --access public "$tarball"
          done

  publish-crates:
    needs: ready
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - id: auth
        uses: rust-lang/crates-io-auth-action@v1
      - run: cargo publish --locked -p hookstamp -p hookstamp-store -p hookstamp-sender -p hookstamp-cli
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.auth.outputs.token }}

  publish-github:
    needs: ready
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: asset-*
          path: dist
          merge-multiple: true
      - run: (cd dist && sha256sum -- *) >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
