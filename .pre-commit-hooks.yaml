- id: oracles
  name: oracles
  description: Report what the staged change introduces, and none of the old debt.
  entry: oracles check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
