- id: oracles
  name: oracles
  description: Report what a commit, a push or a pull request introduces, and none of the old debt.
  entry: oracles check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
