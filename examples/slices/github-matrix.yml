# One playbook on four runners, then one recap. The runners have fettle, and can reach the hosts.
name: site
on: workflow_dispatch

jobs:
  slice:
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        slice: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: fettle-playbook -i hosts site.yml --slice "$SLICE/4" > "slice-$SLICE.json"
        env:
          SLICE: ${{ matrix.slice }}
          ANSIBLE_STDOUT_CALLBACK: json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: slice-${{ matrix.slice }}
          path: slice-${{ matrix.slice }}.json

  recap:
    needs: slice
    if: always()
    runs-on: self-hosted
    steps:
      - run: rm -rf results
      - uses: actions/download-artifact@v4
        with:
          pattern: slice-*
          path: results
          merge-multiple: true
      - run: fettle-playbook --merge results/*.json
