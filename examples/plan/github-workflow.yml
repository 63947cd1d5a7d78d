# Plans on a pull request, and applies that plan when it is merged. The runner has fettle and gh, and can reach the hosts.
# Use it only in a private repository that runs no workflows for forks. A pull request can edit this file, so whoever may
# have one run can reach the hosts, whatever the conditions below say.
# The secret FETTLE_PLAN_KEY holds what "openssl rand -hex 32" printed.
# A reviewer who accepts the plan's dependent tasks adds the label "allow-dependent" before merging.
name: site
on:
  pull_request:
    branches: [main]
    types: [opened, synchronize, reopened, closed]

permissions: {}

env:
  GH_REPO: ${{ github.repository }}
  NUMBER: ${{ github.event.pull_request.number }}
  COMMIT: ${{ github.event.pull_request.head.sha }}
  ARTIFACT: plan-${{ github.event.pull_request.head.sha }}

jobs:
  plan:
    # A playbook can run code on the runner and on the hosts even while it is planned, so forks get no plan and no apply.
    if: github.event.action != 'closed' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Plan
        # 10 means that there is something to change.
        run: |
          fettle-playbook -i hosts site.yml --plan --out site.plan || [ $? = 10 ]
          fettle-playbook --show-plan site.plan --markdown > plan.md
        env:
          ANSIBLE_PLAN_KEY: ${{ secrets.FETTLE_PLAN_KEY }}
      - name: Show the plan
        # A plan that was cut to fit a comment would hide changes from its reviewer.
        run: |
          if [ "$(wc -c < plan.md)" -gt 65000 ]; then
            echo "The plan is too long for a comment. Read it in the log of $GITHUB_SERVER_URL/$GH_REPO/actions/runs/$GITHUB_RUN_ID" > plan.md
          fi
          printf '\nThis plan is for %s.\n' "$COMMIT" >> plan.md
          gh pr comment "$NUMBER" --body-file plan.md
        env:
          GH_TOKEN: ${{ github.token }}
      # This comes last, so that a plan which was not shown cannot be applied.
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.ARTIFACT }}
          path: site.plan
          overwrite: true

  apply:
    if: github.event.pull_request.merged && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    concurrency: apply
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.merge_commit_sha }}
          persist-credentials: false
      - name: Fetch the last commit's plan
        # Any run can upload an artifact of that name, so only those for this commit in this repository count.
        run: |
          run=$(gh api "repos/$GH_REPO/actions/artifacts?name=$ARTIFACT" --jq '
            .artifacts
            | map(select(.workflow_run | .head_sha == env.COMMIT and .head_repository_id == .repository_id))
            | max_by(.created_at).workflow_run.id // error("no plan was saved for " + env.COMMIT)')
          gh run download "$run" --name "$ARTIFACT"
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Apply
        run: fettle-playbook -i hosts site.yml --apply site.plan ${ALLOW:+--allow-dependent}
        env:
          ANSIBLE_PLAN_KEY: ${{ secrets.FETTLE_PLAN_KEY }}
          ALLOW: ${{ contains(github.event.pull_request.labels.*.name, 'allow-dependent') && 'yes' || '' }}
