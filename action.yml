name: Gauntlet
description: Finishes a pull request with builders, measured gates and fresh critics, one round at a time.
branding:
  icon: shield
  color: purple

inputs:
  github-token:
    description: Reads the pull request, pushes and posts. Its pushes start no other workflow.
    default: ${{ github.token }}
  anthropic-api-key:
    description: The key for agents that use Anthropic's models.
  openai-api-key:
    description: The key for agents that use OpenAI's models.
  app-id:
    description: With private-key, a GitHub App to push and post as, so that landed commits start CI.
  private-key:
    description: That App's private key, in PEM form.

outputs:
  state:
    description: waiting, won, stopped, blocked, running or refused; for a debate, deciding or passed; empty if the event asked nothing of a run.
    value: ${{ steps.gauntlet.outputs.state }}
  reason:
    description: Why the run is waiting, stopped or blocked.
    value: ${{ steps.gauntlet.outputs.reason }}
  round:
    description: The number of the latest round, or 0.
    value: ${{ steps.gauntlet.outputs.round }}

runs:
  using: composite
  steps:
    - name: Find Gauntlet's binary
      id: binary
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/locate.sh"

    - name: Restore it
      id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Build it if need be
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" "$BINARY"

    # Now, not when the job ends: a stop that comes during this round can then use it.
    - name: Save it
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Prepare the sandbox
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
      run: if "$BINARY" action --needs-sandbox; then bash "$GITHUB_ACTION_PATH/action/sandbox.sh"; fi

    # With exec, the signal that cancels a job reaches Gauntlet, which saves the round.
    - name: Run Gauntlet
      id: gauntlet
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_APP_ID: ${{ inputs.app-id }}
        INPUT_PRIVATE_KEY: ${{ inputs.private-key }}
      run: exec "$BINARY" action
