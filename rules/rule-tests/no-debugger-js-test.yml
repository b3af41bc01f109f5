id: no-debugger-js
valid:
  - 'const note = "debugger";'
  - '// debugger'
  - 'chrome.debugger.attach(tab);'
  - 'const options = { debugger: true };'
invalid:
  - 'debugger;'
  - 'function f() { if (x) debugger }'
