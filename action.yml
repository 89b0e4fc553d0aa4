name: forge-parity
description: Judges a renderer's pixels, writes the job's summary, and uploads the report

inputs:
  producer-cmd:
    description: The command that draws a job with your renderer
  producer:
    description: A bundled producer instead, such as three-webgl
  arguments:
    description: More arguments for `forge-parity run`, such as --case and --expectations. Quote those that hold spaces
  output:
    description: The report's folder
    default: reports/latest
  artifact-name:
    description: The name of the uploaded report, which must differ between the jobs of a matrix
    default: forge-parity-report
  binary:
    description: A forge-parity that is installed already. Without one, it is built from this action's source, and cached

runs:
  using: composite
  steps:
    - id: source
      if: ${{ !inputs.binary }}
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* build.rs src crates cases calibration producers templates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      if: ${{ !inputs.binary }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/forge-parity
        key: forge-parity-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: ${{ !inputs.binary && steps.cache.outputs.cache-hit != 'true' }}
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/forge-parity" --target-dir "$RUNNER_TEMP/forge-parity-build"
    # Saved now, because a job that finds a fault would not save it at its end.
    - if: ${{ !inputs.binary && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/forge-parity
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
      env:
        INPUT_BINARY: ${{ inputs.binary || format('{0}/forge-parity/bin/forge-parity', runner.temp) }}
        INPUT_PRODUCER: ${{ inputs.producer }}
        INPUT_PRODUCER_CMD: ${{ inputs.producer-cmd }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_OUTPUT: ${{ inputs.output }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ inputs.output }}
