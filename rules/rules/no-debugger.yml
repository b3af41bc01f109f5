id: no-debugger-js
language: javascript
severity: error
message: A `debugger` statement was left in the code
note: Remove it.
metadata:
  why: It freezes the page for anyone who has the developer tools open.
rule:
  kind: debugger_statement
---
id: no-debugger-ts
language: typescript
severity: error
message: A `debugger` statement was left in the code
note: Remove it.
metadata:
  why: It freezes the page for anyone who has the developer tools open.
rule:
  kind: debugger_statement
---
id: no-debugger-tsx
language: tsx
severity: error
message: A `debugger` statement was left in the code
note: Remove it.
metadata:
  why: It freezes the page for anyone who has the developer tools open.
rule:
  kind: debugger_statement
