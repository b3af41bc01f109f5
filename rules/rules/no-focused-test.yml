id: no-focused-test-js
language: javascript
severity: error
message: A test was left on `.only`
note: Remove `.only`, so that the other tests run too.
metadata:
  why: The other tests are skipped, and the run still passes.
rule:
  kind: member_expression
  regex: ^(describe|it|test|suite|context|specify)(\s*\.(describe|concurrent|serial|parallel|sequential))*\s*\.only$
  any:
    # `it.only("name", ...)`: a title or a body tells a test from another method of that name.
    - inside:
        kind: call_expression
        field: function
        has:
          field: arguments
          any:
            - has: {kind: string}
            - has: {kind: template_string}
            - has: {kind: arrow_function}
            - has: {kind: function_expression}
    # `it.only.each(...)`
    - inside:
        kind: member_expression
        has:
          field: property
          regex: ^(each|for|failing)$
---
id: no-focused-test-ts
language: typescript
severity: error
message: A test was left on `.only`
note: Remove `.only`, so that the other tests run too.
metadata:
  why: The other tests are skipped, and the run still passes.
rule:
  kind: member_expression
  regex: ^(describe|it|test|suite|context|specify)(\s*\.(describe|concurrent|serial|parallel|sequential))*\s*\.only$
  any:
    # `it.only("name", ...)`: a title or a body tells a test from another method of that name.
    - inside:
        kind: call_expression
        field: function
        has:
          field: arguments
          any:
            - has: {kind: string}
            - has: {kind: template_string}
            - has: {kind: arrow_function}
            - has: {kind: function_expression}
    # `it.only.each(...)`
    - inside:
        kind: member_expression
        has:
          field: property
          regex: ^(each|for|failing)$
---
id: no-focused-test-tsx
language: tsx
severity: error
message: A test was left on `.only`
note: Remove `.only`, so that the other tests run too.
metadata:
  why: The other tests are skipped, and the run still passes.
rule:
  kind: member_expression
  regex: ^(describe|it|test|suite|context|specify)(\s*\.(describe|concurrent|serial|parallel|sequential))*\s*\.only$
  any:
    # `it.only("name", ...)`: a title or a body tells a test from another method of that name.
    - inside:
        kind: call_expression
        field: function
        has:
          field: arguments
          any:
            - has: {kind: string}
            - has: {kind: template_string}
            - has: {kind: arrow_function}
            - has: {kind: function_expression}
    # `it.only.each(...)`
    - inside:
        kind: member_expression
        has:
          field: property
          regex: ^(each|for|failing)$
