      - uses: actions/checkout@v7
        with:
          repository: @repository@
          token: ${{ secrets.SOURCES_TOKEN || github.token }} # Set this secret if the repository is private.
          path: .other
          fetch-depth: 0
          submodules: recursive
          lfs: true
          persist-credentials: false
      - run: mkdir -p "$(dirname @destination@)" && mv .other @destination@
