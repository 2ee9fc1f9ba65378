name: Troth
description: Installs Troth and its solver, and runs one command with annotations and a job summary
inputs:
  arguments:
    description: A command that reports, and its flags, split at spaces. Leave it empty only to install Troth.
    default: test
  json:
    description: A file for the JSON report, as `troth merge` and `troth report` take it
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "digest=$(find Cargo.* crates docs/guide.md -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum | cut -c-32)" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/troth
        key: troth-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/run"'
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        JSON: ${{ inputs.json }}
