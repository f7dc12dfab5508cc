# Add to .gitlab-ci.yml, and put a qord.json at the top of the repository.
# Set the variable QORD_URL, and the masked variable QORD_TOKEN if the daemon asks for one.
qord:
  stage: test
  # A runner that has qord on its PATH, and can reach the daemon.
  tags: [qord]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # A merge request goes by its number, since its source may be a fork's own main.
  script:
    - >
      qord check qord.json --server "$QORD_URL" --project "$CI_PROJECT_PATH"
      --branch "${CI_COMMIT_BRANCH:-merge-requests/$CI_MERGE_REQUEST_IID}" --commit "$CI_COMMIT_SHA"
      --baseline-branch "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
      --junit qord.xml
  artifacts:
    when: always
    reports:
      junit: qord.xml
