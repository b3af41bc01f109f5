# For a module that is a file or a folder. ast-grep cannot see a `.begin()` inside a macro.
id: job-needs-bypass-rls
language: rust
severity: error
message: This job opens a transaction and never calls `bypass_rls`
note: Call `bypass_rls` on the transaction before its first query.
metadata:
  postmortem: >-
    A background job has no tenant. Under PostgreSQL's row-level security it reads no rows, and
    so it fails in silence.
files:
  - "**/{jobs,scheduler,executor}{.rs,/**}"
rule:
  kind: function_item
  # Closures and async blocks are part of the function; a nested `fn` answers for itself.
  has:
    stopBy: {kind: function_item}
    pattern: $POOL.begin()
  not:
    has:
      stopBy: {kind: function_item}
      any:
        - kind: call_expression
          has:
            field: function
            regex: (^|::|\.)\s*bypass_rls(::<[^()]*>)?$
        # A macro's arguments are only tokens, and these look enough like the call.
        - kind: identifier
          regex: ^bypass_rls$
          precedes: {kind: token_tree}
---
# The same for `mod jobs { … }` in any other file, since a rule cannot mix paths with syntax.
id: job-needs-bypass-rls-inline
language: rust
severity: error
message: This job opens a transaction and never calls `bypass_rls`
note: Call `bypass_rls` on the transaction before its first query.
metadata:
  postmortem: >-
    A background job has no tenant. Under PostgreSQL's row-level security it reads no rows, and
    so it fails in silence.
ignores:
  - "**/{jobs,scheduler,executor}{.rs,/**}"
rule:
  kind: function_item
  inside:
    stopBy: end
    kind: mod_item
    has:
      field: name
      regex: ^(jobs|scheduler|executor)$
  # Closures and async blocks are part of the function; a nested `fn` answers for itself.
  has:
    stopBy: {kind: function_item}
    pattern: $POOL.begin()
  not:
    has:
      stopBy: {kind: function_item}
      any:
        - kind: call_expression
          has:
            field: function
            regex: (^|::|\.)\s*bypass_rls(::<[^()]*>)?$
        # A macro's arguments are only tokens, and these look enough like the call.
        - kind: identifier
          regex: ^bypass_rls$
          precedes: {kind: token_tree}
