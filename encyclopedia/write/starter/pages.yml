# Publishes the site once Settings > Pages > Source is "GitHub Actions".
# Delete this file if you publish with `encyclopedia publish` from your own machine.
name: Encyclopedia

on: @events@

permissions:
  contents: read

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    steps:
      # Pages name the commit that last touched each file, and citations are followed through history.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          lfs: true
          persist-credentials: false
      # Each other repository in [repos] needs two steps like these, since a checkout cannot go outside the workspace.
      # - uses: actions/checkout@v7
      #   with:
      #     repository: OWNER/lab
      #     token: ${{ secrets.LAB_TOKEN }} # only if it is private
      #     path: .other
      #     fetch-depth: 0
      #     lfs: true
      #     persist-credentials: false
      # - run: mv .other ../lab # where its path in entries.toml leads
@checkouts@      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install encyclopedia
        env:
          CHOSEN: ${{ vars.ENCYCLOPEDIA_SOURCE }}
          RECORDED: @source@
        run: |
          from="${CHOSEN:-$RECORDED}"
          if [ -z "$from" ]; then
            echo "::error::Set the repository variable ENCYCLOPEDIA_SOURCE to git+https://HOST/OWNER/REPOSITORY@COMMIT, the address of encyclopedia's source, under Settings > Secrets and variables > Actions > Variables."
            exit 1
          fi
          python -m pip install -- "$from"
      - name: Check and build
        env:
          PROJECT: @project@
        run: |
          encyclopedia check --project "$PROJECT" --format github
          encyclopedia publish --project "$PROJECT" --to "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
