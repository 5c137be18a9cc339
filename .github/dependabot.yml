version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule: { interval: monthly }
    groups: { all: { patterns: ["*"] } }
  - package-ecosystem: npm
    directory: /
    schedule: { interval: monthly }
    groups: { all: { patterns: ["*"] } }
  - package-ecosystem: pip
    directory: /scripts/requirements
    schedule: { interval: monthly }
    groups: { all: { patterns: ["*"] } }
  - package-ecosystem: maven
    directory: /kotlin
    schedule: { interval: monthly }
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/*]
    schedule: { interval: monthly }
