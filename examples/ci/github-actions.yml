# Save as .github/workflows/qord.yml, and put a qord.json at the top of the repository.
# Set the variable QORD_URL, and the secret QORD_TOKEN if the daemon asks for one.
name: qord
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  resources:
    # A runner that has qord on its PATH, and can reach the daemon.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Check the designs
        env:
          QORD_URL: ${{ vars.QORD_URL }}
          QORD_TOKEN: ${{ secrets.QORD_TOKEN }}
        # In a pull request, the branch is NUMBER/merge, and the commit is the trial merge.
        run: >
          qord check qord.json --server "$QORD_URL" --project "$GITHUB_REPOSITORY"
          --branch "$GITHUB_REF_NAME" --commit "$GITHUB_SHA"
          --baseline-branch "${GITHUB_BASE_REF:-main}" --markdown "$GITHUB_STEP_SUMMARY"
