ruleDirs:
  - rules
testConfigs:
  - testDir: rule-tests
